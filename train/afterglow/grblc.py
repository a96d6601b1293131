"""The light curves of grbLC (Dainotti et al. 2024).

Its redshifts and its flags are not read: some redshifts are wrong, and the flags may have been set
by someone who knew the redshift.
"""

import re
import zipfile
from importlib.resources.abc import Traversable
from pathlib import Path

import numpy as np

from grbz_infer.bursts.filters import FILTERS, find_filter
from grbz_infer.bursts.names import gcn_key
from grbz_infer.bursts.photometry import AB, COMPILATION, LIMIT_SIGMAS, MAGNITUDES, VEGA, Photometry

_THREE_SIGMA, _FIVE_SIGMA, _WORST_ERROR = 0.36, 0.22, 5.0  # mag
_BRIGHTEST = 5.0  # mag
_NEAR = 0.1  # decades in time
_BLUEST_AB = -0.3  # mag
_CIRCULAR = re.compile(r"\d+\b|https://gcn\.")
_NORMALISED = ("Roming2017", "arXiv1701.03713")  # one catalogue, under two names


def _is_too_blue(points: Photometry) -> bool:
    """Whether UVOT's ultraviolet outshines its b or v, which in AB no afterglow's does."""
    seen = points.take(~points.is_limit & (points.time > 0))
    optical = seen.take(np.isin(seen.passband, ("uvot_b", "uvot_v")))
    ultraviolet = seen.take(np.strings.startswith(seen.passband.astype(str), "uvot_u"))
    is_near = abs(np.log10(ultraviolet.time[:, None] / optical.time)) < _NEAR
    colours = (ultraviolet.mag[:, None] - optical.mag)[is_near]
    return bool(len(colours) and np.median(colours) < _BLUEST_AB)


def _mend_uvot(points: Photometry, source: str) -> Photometry:
    """One source's UVOT rows. Nearly all are marked AB, whatever the source used."""
    if source in _NORMALISED:
        # Every filter was shifted onto one light curve, so only the fact of a detection is left.
        sure = points.take(np.argsort(points.time, kind="stable"))
        sure = sure.take(~sure.is_limit & (sure.mag_err < _FIVE_SIGMA))
        first = sure.take(np.unique(sure.passband, return_index=True)[1])
        return first.replace(flux=np.nan)
    # Some tables measure every exposure, whether or not anything was there.
    is_noise = points.mag_err > _THREE_SIGMA
    limit = np.maximum(LIMIT_SIGMAS * points.flux_err, points.flux + 2 * points.flux_err)
    flux = np.where(is_noise, limit, points.flux)
    points = points.replace(flux=flux, is_limit=points.is_limit | is_noise)
    # The circulars' Vega magnitudes were copied digit for digit.
    is_vega = bool(_CIRCULAR.match(source)) or _is_too_blue(points)
    return points.replace(system=VEGA) if is_vega else points


def parse_light_curve(text: str) -> Photometry:
    """The points of one file that are in known filters."""
    groups: dict[tuple[str, str], list[tuple[str, float, float, float, bool, bool]]] = {}
    for line in text.splitlines()[1:]:
        *numbers, spelling, system, telescope, corrected, source, _ = map(
            str.strip, line.split("\t")
        )
        name, (time, mag, error) = find_filter(spelling, telescope), map(float, numbers)
        if name and _BRIGHTEST < mag < MAGNITUDES[1] and 0 <= error < _WORST_ERROR:
            # `System` is often the calibrating catalogue, and calls some Sloan magnitudes Vega.
            is_vega = "AB" not in (FILTERS[name].system, system)
            row = (name, time, mag, error, is_vega, corrected == "y")
            groups.setdefault((telescope, source), []).append(row)
    parts = []
    for (telescope, source), rows in groups.items():
        names, times, mags, errors, vega, is_corrected = map(np.array, zip(*rows, strict=True))
        points = Photometry.of_mags(
            names,
            mags,
            np.where(errors == 0, np.nan, errors),
            is_limit=errors == 0,
            system=np.where(vega, VEGA, AB),
            telescope=telescope,
            source=COMPILATION,
            time=times,
            ebv=np.where(is_corrected, 0, np.nan),
        )
        parts.append(_mend_uvot(points, source) if telescope.endswith("UVOT") else points)
    return Photometry.concatenate(parts)


def curve_texts(path: Path) -> dict[str, str]:
    """Each burst's file, from the repository's archive or from beside an unpacked `grbinfo.txt`."""
    folder: Traversable = path.parent / "mag_files"
    if path.suffix == ".zip":
        folder = next(zipfile.Path(path).iterdir()) / "grblc/data/mag_files"
    return {
        gcn_key(file.name.removesuffix("_mag.txt")): file.read_text("latin-1")
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
        if file.name.endswith("_mag.txt")
    }


def read_grblc(path: Path) -> dict[str, Photometry]:
    """By burst."""
    curves = {key: parse_light_curve(text) for key, text in curve_texts(path).items()}
    return {key: curve for key, curve in curves.items() if curve}
