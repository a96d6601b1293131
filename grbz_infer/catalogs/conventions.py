"""The energy band and the peak timescale that a table's headers state."""

from collections.abc import Mapping

from grbz_infer.catalogs.headers import parse_header
from grbz_infer.catalogs.table import RawColumn
from grbz_infer.errors import InputError
from grbz_infer.fields import BRIGHTNESS, DEFAULT_BAND, DEFAULT_WINDOW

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

    A burst has one band and one timescale. The fluence's band serves for fluxes that state none.
    """
    headers = {field: columns[field].header for field in BRIGHTNESS if field in columns}
    bands = {band: header for header in headers.values() if (band := _band(header))}
    if bands and "fluence" in headers and "emin" not in columns:
        bands.setdefault(_band(headers["fluence"]) or DEFAULT_BAND, headers["fluence"])
    if "flux1024" in (parse_header(header).key for header in headers.values()) and bands:
        bands.setdefault(DEFAULT_BAND, headers["peak_photon_flux"])
    peaks = [header for field, header in headers.items() if field != "fluence"]
    windows = {window: header for header in peaks if (window := _window(header))}
    for kind, found in (("energy bands", bands), ("timescales", windows)):
        if len(found) > 1:
            first, second = list(found.values())[:2]
            raise InputError(
                f"columns {first!r} and {second!r} are on different {kind}; remove one, or state "
                "the same in both headers"
            )
    stated = {edge: v for band in bands for edge, v in zip(("emin", "emax"), band, strict=True)}
    window = next(iter(windows), DEFAULT_WINDOW)
    return stated if window == DEFAULT_WINDOW else stated | {"peak_window": window}
