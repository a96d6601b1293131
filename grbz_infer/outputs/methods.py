"""A methods paragraph and its references, naming only what a run used."""

from collections.abc import Iterator, Sequence

import numpy as np

from grbz_infer.analysis.comparison import Comparison
from grbz_infer.analysis.emission import RestFrame
from grbz_infer.analysis.population import Population
from grbz_infer.analysis.relations import Correlation
from grbz_infer.analysis.samples import adopted_redshifts, is_photometric
from grbz_infer.bursts.instruments import CODE_OF, INSTRUMENTS
from grbz_infer.inference.terms import CLUES
from grbz_infer.manifests import Manifest
from grbz_infer.results import Results
from grbz_infer.version import __version__

_REFERENCES = {
    "Aldowma & Razzaque 2024": "MNRAS 529, 2676, arXiv:2401.11005. The stack",
    "von Kienlin et al. 2020": "ApJ 893, 46. The Fermi-GBM burst catalogue",
    "Poolakkil et al. 2021": "ApJ 913, 60. The Fermi-GBM spectral catalogue",
    "Tsvetkova et al. 2017": "ApJ 850, 161. Konus-Wind bursts with redshifts, part I",
    "Tsvetkova et al. 2021": "ApJ 908, 83. Konus-Wind bursts with redshifts, part II",
    "Lien et al. 2016": "ApJ 829, 7. The Swift-BAT catalogue and its list of redshifts",
    "the Swift GRB table": "https://swift.gsfc.nasa.gov/archive/grb_table/",
    "J. Greiner's table": "https://www.mpe.mpg.de/~jcg/grbgen.html",
    "GRBweb": "P. Coppin. Burst names and times",
    "the GCN Circulars": "https://gcn.nasa.gov/circulars",
    "Perley et al. 2016": "ApJ 817, 7. The SHOALS sample, which redshifts were checked against",
    "Dainotti et al. 2024": "MNRAS 533, 4023. The grbLC catalogue of afterglow photometry",
    "Inoue et al. 2014": "MNRAS 442, 1805. Absorption by the intergalactic medium",
    "Schlegel et al. 1998": "ApJ 500, 525. The map of Galactic reddening",
    "Schlafly & Finkbeiner 2011": "ApJ 737, 103. The calibration of that map",
    "Grupe et al. 2007": "AJ 133, 2216. The X-ray absorbing column as a bound on the redshift",
    "Blanchard et al. 2016": "ApJ 817, 144. The magnitudes of long bursts' host galaxies",
    "Bloom et al. 2001": "AJ 121, 2879. The k-correction",
    "Amati et al. 2002": "A&A 390, 81. The relation of Epeak and Eiso",
    "Yonetoku et al. 2004": "ApJ 609, 935. The relation of Epeak and Liso",
    "D'Agostini 2005": "arXiv:physics/0511182. Fitting a line with extrinsic scatter",
    "Hodges 1958": "Arkiv for Matematik 3, 469. The two-sample Kolmogorov-Smirnov test",
    "Rubin 1987": "Multiple Imputation for Nonresponse in Surveys, Wiley",
    "Efron & Petrosian 1992": "ApJ 399, 345. A test of independence for truncated data",
    "Lynden-Bell 1971": "MNRAS 155, 95. The luminosity function of a flux-limited sample",
    "Madau & Dickinson 2014": "ARA&A 52, 415. The cosmic star-formation history",
}
"""By the words that cite each. The list holds those that the paragraph has."""

_SOURCES = {
    "fermigbrst": "von Kienlin et al. 2020; Poolakkil et al. 2021",
    "J_ApJ_850_161": "Tsvetkova et al. 2017",
    "J_ApJ_908_83": "Tsvetkova et al. 2021",
    "GRBlist_redshift_BAT": "Lien et al. 2016",
    "shoals": "Perley et al. 2016",
    "grb_table": "the Swift GRB table",
    "greiner": "J. Greiner's table",
    "grbweb": "GRBweb",
    "archive.json": "the GCN Circulars",
}
"""By part of the name of a file that a manifest lists."""
_LISTS = "Lien et al. 2016; Tsvetkova et al. 2017; Tsvetkova et al. 2021; J. Greiner's table"
_RELATIONS = {"amati": "Amati et al. 2002", "yonetoku": "Yonetoku et al. 2004"}


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _model(manifest: Manifest) -> str:
    files = " ".join(manifest.get("source_sha256", ()))
    sources = "; ".join(cited for part, cited in _SOURCES.items() if part in files)
    return (
        f"The model {manifest['name']} was trained on {len(manifest['training_bursts']):,} bursts "
        f"with redshifts{f', with public data ({sources})' if sources else ''}."
    )


def _scoring(results: Results) -> Iterator[str]:
    done = (
        "Redshift distributions p(z) were estimated"
        if results.ok.any()
        else "The bursts were analysed"
    )
    yield f"{done} with grbz-infer {__version__}."
    teams = [each.title for each in INSTRUMENTS if results.has_evidence(each.name).any()]
    if teams:
        yield (
            f"Gamma-ray measurements by {_joined(teams)} were scored with a stack of neural "
            "networks and a random forest, after Aldowma & Razzaque 2024."
        )
    if without := int(np.sum(results.ok & ~results.has_evidence(*CODE_OF))):
        yield (
            f"For {without:,} of the bursts, which lack gamma-ray measurements, p(z) starts from "
            "the distribution of the model's training redshifts."
        )
    used = set(results.model[results.ok].tolist())
    yield from (_model(manifest) for manifest in results.manifests if manifest["name"] in used)
    for clue in CLUES:
        if count := int(results.has_evidence(clue.name).sum()):
            yield f"For {count:,} of the bursts, p(z) was {clue.method}."
    adopted, photometric = adopted_redshifts(results), is_photometric(results)
    if (is_measured := adopted > 0).any():
        given = np.where(photometric, *map(results.measurements.column, ("z_reported", "redshift")))
        is_given = abs(adopted - given) <= 1e-6 * given
        origins = ["the input"] * bool(is_given.any())
        origins += [f"published lists ({_LISTS})"] * bool((is_measured & ~is_given).any())
        share = f", {photometric.sum():,} of them photometric," * bool(photometric.any())
        yield f"Measured redshifts{share} are from {_joined(origins)}."


def _population(found: Population) -> Iterator[str]:
    if drawn := found.imputed.n - found.measured.n:
        yield (
            f"Missing redshifts ({drawn:,}) were imputed {len(found.redshifts)} times from p(z), "
            "each time with a new draw of the model's own uncertainty, and combined by the rules "
            "of Rubin 1987."
        )
    if found.imputed.luminosities and (sample := found.sample):
        evolution = "was found by the test of Efron & Petrosian 1992"
        spectra = "as a fitted power of 1+z"
        if not sample.has_spectra:
            spectra = "with the luminosity, by the relation of Yonetoku et al. 2004"
        if found.evolution is not None:
            evolution = f"was assumed, with k = {found.evolution:g}"
        yield (
            f"Above a peak flux of {sample.limit:g} {sample.unit}, the luminosity evolution "
            f"(1+z)^k {evolution}. Each burst has the limit that its spectrum implies, with a "
            f"rest-frame Epeak that evolves {spectra}. The luminosity function and comoving rate "
            "follow by the method of Lynden-Bell 1971, and their bands are stretched to hold the "
            "estimates at higher flux limits. The star-formation history is the fit of "
            "Madau & Dickinson 2014."
        )


def _analyses(frame: RestFrame, done: Sequence[object]) -> Iterator[str]:
    populations = [each for each in done if isinstance(each, Population)]
    for found in populations:
        yield from _population(found)
    if any(isinstance(each, Comparison) for each in done):
        yield "Redshift samples were compared by the Kolmogorov-Smirnov test (Hodges 1958)."
    fits = [each for each in done if isinstance(each, Correlation)]
    if names := sorted({fit.relation for fit in fits}):
        relations = _joined([f"the {name.title()} relation ({_RELATIONS[name]})" for name in names])
        null = ", and on pseudo-redshifts stands beside one with p(z) shuffled among the bursts"
        has_null = any(fit.null for fit in fits)
        yield f"A fit of {relations} follows D'Agostini 2005{null * has_null}."
    if any(fit.quoted for fit in fits):
        yield "Bursts without a spectrum and a brightness keep their table's own Eiso or Liso."
    computes = any(fit.quoted < len(fit.points.x) for fit in fits)
    if computes or any(found.imputed.luminosities for found in populations):
        band = "are in the measured band"
        if frame.band:
            band = "are k-corrected to {:g}-{:g} keV (Bloom et al. 2001)".format(*frame.band)
        yield f"Energies and luminosities {band}, in the cosmology {frame.cosmology}."


def describe_methods(
    results: Results, frame: RestFrame, done: Sequence[object]
) -> tuple[str, list[str]]:
    """The paragraph and its references, for some results and the analyses done on them."""
    paragraph = " ".join([*_scoring(results), *_analyses(frame, done)])
    cited = [
        f"{words[0].upper()}{words[1:]}: {text}"
        for words, text in _REFERENCES.items()
        if words in paragraph
    ]
    return paragraph, sorted(cited, key=str.lower)
