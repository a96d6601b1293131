"""The energy band and the peak timescale that a table's headers state."""

from collections.abc import Mapping

from grbz_infer.bursts.fields import BRIGHTNESS, DEFAULT_BAND, DEFAULT_WINDOW
from grbz_infer.readers.tables.headers import parse_header
from grbz_infer.readers.tables.table import RawColumn

# HEASARC's other brightness columns, which a user may choose with --column.
_BATSE_BAND = (50.0, 300.0)
_GBM_WINDOWS = {"64": 0.064, "256": 0.256, "1024": 1.024}


def _band(header: str) -> tuple[float, float] | None:
    key, _, band, _ = parse_header(header)
    is_batse = "batse" in key or key.endswith(("flncb", "fluxb"))
    return band or (_BATSE_BAND if is_batse and key.startswith(("fl", "pflx")) else None)


def _window(header: str) -> float | None:
    key, _, _, window = parse_header(header)
    return window or _GBM_WINDOWS.get(key.removeprefix("flux").removeprefix("batse"))


def stated_conventions(columns: Mapping[str, RawColumn]) -> dict[str, float]:
    """`emin`, `emax` and `peak_window`, where the brightness columns' headers give them.

    The fluence's band serves for fluxes that state none. A flux that states another has its own.
    """
    headers = {field: columns[field].header for field in BRIGHTNESS if field in columns}
    bands = {field: band for field, header in headers.items() if (band := _band(header))}
    if bands and parse_header(headers.get("peak_photon_flux", "")).key == "flux1024":
        bands.setdefault("peak_photon_flux", DEFAULT_BAND)
    stated: dict[str, float] = {}
    shared = bands.get("fluence") if "fluence" in headers else next(iter(bands.values()), None)
    if shared:
        stated["emin"], stated["emax"] = shared
    for field, band in bands.items():
        if band != shared:
            stated[f"{field}_emin"], stated[f"{field}_emax"] = band
    windows = {f: window for f in headers if f != "fluence" and (window := _window(headers[f]))}
    if len(set(windows.values())) > 1:
        return stated | {f"{field}_window": window for field, window in windows.items()}
    window = next(iter(windows.values()), DEFAULT_WINDOW)
    return stated if window == DEFAULT_WINDOW else stated | {"peak_window": window}
