"""The options for the cosmology and the rest-frame band."""

from argparse import Namespace
from typing import TYPE_CHECKING

from grbz_infer.errors import InputError

if TYPE_CHECKING:
    from grbz_infer.analysis.emission import RestFrame


def rest_frame(options: Namespace) -> "RestFrame":
    """The cosmology and band that the options ask for."""
    from grbz_infer.analysis.emission import RestFrame
    from grbz_infer.physics.cosmology import FlatCosmology
    from grbz_infer.physics.energetics import BOLOMETRIC

    given = {name: v for name in ("h0", "omega_m") if (v := getattr(options, name)) is not None}
    low, high = options.rest_band or BOLOMETRIC
    return RestFrame(FlatCosmology(**given), None if options.no_k_correction else (low, high))


def frame_if_energetics(options: Namespace) -> "RestFrame | None":
    """`rest_frame`, for a command in which only `--energetics` needs one."""
    if options.energetics:
        return rest_frame(options)
    physics = (options.h0, options.omega_m, options.rest_band, options.no_k_correction or None)
    if any(option is not None for option in physics):
        raise InputError("the cosmology and band only affect --energetics; add it")
    return None
