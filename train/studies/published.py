"""The figures in Aldowma & Razzaque 2024, MNRAS 529, 2676, by our names for its models."""

INPUT_SETS = (
    "band-fluence", "band-flux", "band-fluence-flux",
    "comp-fluence", "comp-flux", "comp-fluence-flux",
)  # fmt: skip


def _by_model(**samples: tuple[float, ...]) -> dict[str, float]:
    return {
        f"{sample.replace('_', '-')}-{inputs}": value
        for sample, values in samples.items()
        for inputs, value in zip(INPUT_SETS, values, strict=True)
    }


SAMPLE_SIZES = _by_model(
    gbm=(94, 100, 94, 116, 116, 116),
    kw=(56, 33, 89, 166, 110, 276),
    unlabelled=(854, 647, 647, 1858, 1708, 1708),
)
"""Table 2."""

TRAIN_R2 = _by_model(
    gbm=(0.812, 0.819, 0.844, 0.827, 0.823, 0.831),
    kw=(0.838, 0.827, 0.846, 0.826, 0.842, 0.838),
    kw_gbm=(0.858, 0.846, 0.851, 0.857, 0.860, 0.861),
)
TRAIN_MAE = _by_model(
    gbm=(0.383, 0.450, 0.370, 0.439, 0.384, 0.424),
    kw=(0.543, 0.503, 0.463, 0.480, 0.441, 0.406),
    kw_gbm=(0.431, 0.430, 0.418, 0.409, 0.337, 0.369),
)
TEST_R2 = _by_model(
    gbm=(0.724, 0.798, 0.821, 0.801, 0.812, 0.823),
    kw=(0.804, 0.766, 0.812, 0.810, 0.831, 0.829),
    kw_gbm=(0.838, 0.839, 0.838, 0.836, 0.852, 0.860),
)
TEST_MAE = _by_model(
    gbm=(0.555, 0.290, 0.498, 0.392, 0.437, 0.343),
    kw=(0.615, 0.457, 0.551, 0.509, 0.361, 0.512),
    kw_gbm=(0.433, 0.413, 0.406, 0.433, 0.364, 0.397),
)
"""Table 3."""

KS_P_VALUES = _by_model(
    gbm=(0.1532, 0.0681, 0.1532, 0.1531, 0.5713, 0.1531),
    kw_gbm=(0.0681, 0.0681, 0.5713, 0.0948, 0.8319, 0.1745),
)
"""Table 4."""

RELATION_FITS = {
    ("amati", "band", "measured"): (977, 52.08, 0.12, 1.02, 0.16, 0.80, 0.05),
    ("amati", "band", "pseudo"): (973, 51.60, 0.07, 1.30, 0.10, 0.90, 0.03),
    ("amati", "comp", "measured"): (103, 51.08, 0.08, 1.55, 0.11, 0.72, 0.03),
    ("amati", "comp", "pseudo"): (100, 51.41, 0.10, 1.02, 0.12, 0.66, 0.01),
    ("yonetoku", "band", "measured"): (104, 50.93, 0.14, 1.30, 0.16, 0.70, 0.05),
    ("yonetoku", "band", "pseudo"): (973, 51.30, 0.10, 1.05, 0.08, 0.70, 0.02),
    ("yonetoku", "comp", "measured"): (964, 50.60, 0.10, 1.60, 0.12, 0.60, 0.03),
    ("yonetoku", "comp", "pseudo"): (100, 50.70, 0.02, 1.30, 0.02, 0.73, 0.02),
}
"""Table 5: E0 in keV, then k, m and sigma_ext, each with its error."""

HUBBLE_CONSTANTS = (67.3, 73.04)
