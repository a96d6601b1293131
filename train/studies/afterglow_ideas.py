"""What each idea in the afterglow likelihood gives, on the same bursts and folds as the product."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from grbz_infer.analysis.metrics import resampled_figures
from grbz_infer.arrays import Floats
from grbz_infer.bursts.names import gcn_key
from grbz_infer.inference.afterglow.parameters import Parameters
from grbz_infer.inference.afterglow.templates import Templates
from train.afterglow.cases import FIRST_DAY, FITTED_VIEWS, Case, read_cases
from train.afterglow.folds import Variant, cross_validate, make_splits
from train.afterglow.gamma_rays import Population, read_population
from train.afterglow.tables import build_tables
from train.afterglow.validation import DAY_SAMPLE, HOUR_SAMPLE, SWIFT_SAMPLE, Groups
from train.data.sources import DataFiles
from train.studies.pages import markdown_table, write_page

_SAMPLES = {DAY_SAMPLE: "First day", HOUR_SAMPLE: "First hour", SWIFT_SAMPLE: "Swift table"}
_FIGURES = {"r": "r", "crps_skill": "CRPS skill"}
_NEVER = -20.0  # log-odds
_SPECTRAL = ("slope", "log_slope_spread", "log_thin_av", "log_thick_av", "thick_odds")
_KINDS = ("scatter_simultaneous", "scatter_uvot", "scatter_infrared", "scatter_unstated")

VARIANTS = {
    "Dust and slope priors not fitted": Variant(
        {name: getattr(Parameters(), name) for name in _SPECTRAL}
    ),
    "No luminosity prior": Variant({"dimming": 0.0, "log_brightness_spread": 2.0}),
    "The SMC's dust law alone": Variant({"lmc_odds": _NEVER, "milky_way_odds": _NEVER}),
    "No wrong points, and Gaussian errors": Variant(
        {"wrong_odds": _NEVER, "wrong_limit_odds": _NEVER, "log_tails": 6.0}
    ),
    "One scatter and one trust for all data": Variant(dict.fromkeys(_KINDS, 0.0), qualities=1),
    "No second fit": Variant(adjusts=False),
    "No second fit, and no calibration": Variant(qualities=0),
}


def _xrt_flux(path: Path, population: Population) -> Floats:
    """At 11 hours, from the Swift table."""
    header, *rows = csv.reader(
        path.read_text("latin-1").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE
    )
    column = next(i for i, name in enumerate(header) if name.startswith("XRT 11 Hour Flux"))
    cells = {gcn_key(row[0]): row[column] for row in rows if len(row) == len(header)}
    flux = {key: float(cell) for key, cell in cells.items() if cell.replace(".", "", 1).isdigit()}
    return np.array(
        [next((flux[k] for k in keys if k in flux), np.nan) for keys in population.keys]
    )


def _relative_to(cases: Sequence[Case], flux: Floats) -> list[Case]:
    """The cases, less the brightness that each burst's flux predicts. No redshift enters."""
    log_flux = np.log10(np.where(flux > 0, flux, np.nan))
    pairs = [
        (log_flux[burst], np.median(epoch.bands.mag[: epoch.bands.detections]))
        for view, burst, epoch in cases
        if view == FIRST_DAY and epoch and epoch.bands.detections and flux[burst] > 0
    ]
    x, mag = np.transpose(pairs)
    shift = np.nan_to_num(np.polyfit(x, mag, 1)[0] * (log_flux - x.mean()))
    return [
        Case(view, burst, e and e._replace(bands=e.bands._replace(mag=e.bands.mag - shift[burst])))
        for view, burst, e in cases
    ]


def write_ideas(data: Path, output: Path, seed: int = 0, folds: int = 10) -> None:
    """Refit each variant in every fold, and table its paired differences from the product."""
    files = DataFiles(data)
    templates, population = Templates(build_tables(files)), read_population(files)
    cases = read_cases(files, population, templates)
    cases = [case for case in cases if case.view in FITTED_VIEWS and population.z[case.burst] > 0]
    splits, groups = make_splits(population, seed, folds), Groups(cases, population.z)

    def figures(given: Sequence[Case], variant: Variant) -> Floats:
        held_out = cross_validate(templates, given, population.z, splits, variant)
        each = (
            resampled_figures(
                *groups.outcomes(held_out.final, held_out.prior, groups.samples[name])
            )
            for name in _SAMPLES
        )
        return np.array([sample[name] for sample in each for name in _FIGURES])

    def trials() -> Iterator[tuple[str, Sequence[Case], Variant]]:
        marked = {case[:2]: case for case in read_cases(files, population, templates, mend=False)}
        yield "grbLC's UVOT rows as they are marked", [marked[c[:2]] for c in cases], Variant()
        xrt = _xrt_flux(files["swift_all"], population)
        yield "Brightness relative to XRT's flux", _relative_to(cases, xrt), Variant()
        fluence = population.inputs[
            :, population.dataset.declaration.intake.inputs.index("fluence")
        ]
        yield (
            "Brightness relative to BAT's fluence",
            _relative_to(cases, fluence.astype(float)),
            Variant(),
        )
        yield from ((name, cases, variant) for name, variant in VARIANTS.items())

    product, rows = figures(cases, Variant()), []
    for name, given, variant in trials():
        changes = figures(given, variant) - product
        rows.append([name, *(f"{each[0]:+.3f} ± {each[1:].std():.3f}" for each in changes)])
        print(*rows[-1], sep=" | ", flush=True)
    headers = [f"{sample}: {name}" for sample in _SAMPLES.values() for name in _FIGURES.values()]
    write_page(output / "afterglow.md", {"ideas": markdown_table(["Change", *headers], rows)}, {})
