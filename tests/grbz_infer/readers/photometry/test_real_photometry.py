"""Files as their tools and journals saved them. Counts and values were read off the files."""

import numpy as np
import pytest

from grbz_infer.bursts.photometry import MICROJANSKY
from grbz_infer.errors import InputError

FILES = {
    "fritz_export.csv": ({"trigger_time": 60169}, "", 5, 0, "r=19.28+-0.16 @21859"),
    "grbsn_111228A.txt": ({}, "", 139, 44, "uvot_b=17.52+-0.17 @498"),
    "journal_071112C.txt": ({}, "GRB 071112C", 92, 0, "V=18.45+-0.10 Vega @739"),
    "mrt_130702A.txt": ({}, "130702A", 55, 0, "R=17.38+-0.04 @15552"),
    "mrt_clear_080319B.txt": ({}, "GRB 080319B", 131, 0, "clear=14.12+-0.01 Vega @1217"),
    "mrt_mjy_161219B.txt": ({}, "GRB 161219B", 187, 14, "uvot_white=16.92+-0.03 @186"),
    "mrt_wide_031203.txt": ({"system": "Vega"}, "GRB 031203", 54, 0, "I=19.12+-0.03 Vega @18144"),
    "nmma_211211A.txt": (
        {"trigger_time": "2021-12-11T13:09:59"}, "", 58, 19, "uvot_v=19.17+-0.29 @4320"
    ),
    "pygrbz_080913.txt": ({}, "GRB080913", 7, 3, "grond::g>23.30 @600"),
    "pygrbz_100518A.txt": ({}, "GRB100518A", 4, 1, "grond::g>25.30 @78120"),
    "redback_SN2011kl.csv": ({"trigger_time": 54357}, "SN2011kl", 123, 0, "H=18.31+-0.12 @65090"),
    "skyportal_fluxes.csv": ({"trigger_time": 59057}, "", 136, 134, "g>21.43 @37430"),
    "sncosmo_example.dat": ({"trigger_time": 55069}, "", 40, 0, "g=26.10+-2.01 @86400"),
    "tom_sample.csv": ({"trigger_time": 55959}, "", 4, 1, "r=15.58+-0.01 @6048"),
}  # fmt: skip


@pytest.fixture
def real(data_file):
    return lambda name: data_file(f"formats/photometry/{name}")


@pytest.mark.parametrize("file", FILES)
def test_each_file(real, read, points, file):
    options, name, count, limits, first = FILES[file]
    rows = read(real(file), **options).measurements
    (own,) = rows.points()
    assert (rows.names[0], len(own), own.is_limit.sum()) == (name, count, limits)
    assert points(real(file), **options)[0] == first
    for option in options:
        with pytest.raises(InputError, match=f"add --{option.replace('_', '-')}"):
            read(real(file))


def test_magnitudes_and_fluxes_of_one_file_agree(real, read):
    path, options = real("redback_SN2011kl.csv"), {"trigger_time": 54357}
    as_fluxes = read(path, columns={"ignore": ["magnitude", "e_magnitude"]}, **options)
    ours, theirs = (c.measurements.points()[0] for c in (read(path, **options), as_fluxes))
    np.testing.assert_allclose(ours.flux, theirs.flux, rtol=1e-3)
    np.testing.assert_allclose(ours.flux_err, theirs.flux_err, rtol=1e-2)


def test_skyportals_depths_are_five_sigma(real, read):
    path, options = real("fritz_export.csv"), {"trigger_time": 60169}
    (seen,) = read(path, **options).measurements.points()
    (depths,) = read(path, columns={"ignore": "mag"}, **options).measurements.points()
    assert depths.flux[0] * MICROJANSKY == pytest.approx(3 * seen.flux_err[0] * MICROJANSKY, 1e-3)


def test_pygrbzs_header(real, estimator):
    with pytest.warns(UserWarning, match="Av_host"):
        far, photometric = estimator.predict_table(
            [real("pygrbz_080913.txt"), real("pygrbz_100518A.txt")]
        )
    assert far.z_est == pytest.approx(far.z_measured, rel=0.15)
    assert np.isnan(photometric.z_measured)
    assert (photometric.z_reported, photometric.z_reported_kind) == (4, "photometric")


def test_an_x_ray_light_curve(real, read):
    with pytest.raises(InputError, match="X-ray light curve"):
        read(real("xrt_070809.qdp"))
