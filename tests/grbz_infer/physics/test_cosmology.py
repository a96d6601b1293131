import numpy as np
import pytest
from astropy.cosmology import FlatLambdaCDM, Planck18

from grbz_infer import InputError
from grbz_infer.physics.cosmology import FlatCosmology, luminosity_distance

Z = np.geomspace(1e-4, 30, 40)


@pytest.mark.parametrize(("h0", "omega_m"), [(67.3, 0.315), (73.04, 0.05), (50, 1.0)])
def test_agrees_with_astropy(h0, omega_m):
    expected = FlatLambdaCDM(h0, omega_m).luminosity_distance(Z).to_value("cm")
    np.testing.assert_allclose(
        luminosity_distance(Z, FlatCosmology(h0, omega_m)), expected, rtol=1e-8
    )


def test_takes_an_astropy_cosmology():
    assert luminosity_distance(2.0, Planck18) == Planck18.luminosity_distance(2.0).to_value("cm")


@pytest.mark.parametrize("parameters", [(0.7, 0.3), (np.nan, 0.3), (70, -0.1), (70, 30)])
def test_refuses_impossible_parameters(parameters):
    with pytest.raises(InputError):
        FlatCosmology(*parameters)
