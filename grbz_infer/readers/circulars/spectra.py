"""The best fits to the time-integrated and the peak spectrum, as N(E) ~ E^alpha."""

from grbz_infer.bursts.fields import SURELY_FALLING
from grbz_infer.messages.message import Unread
from grbz_infer.readers.circulars.parameters import Endorsement, Fit, find_fits
from grbz_infer.readers.circulars.quantities import Quantity
from grbz_infer.readers.circulars.scopes import OF_A_PART, Scope, Scoped
from grbz_infer.readers.circulars.teams import Team

_NOT_THE_FIT = "the whole burst's best fit, or the sign of its index, is in doubt"
_PARAMETERS = {
    "band": {"alpha", "beta", "epeak"},
    "cutoff": {"alpha", "epeak"},
    "power_law": {"alpha"},
}


def find_spectra(sentences: list[Scoped], team: Team) -> dict[str, Quantity]:
    """The spectral fields."""
    fits = [
        fit for fit in find_fits(sentences) if fit.parameters or fit.endorsement > Endorsement.NONE
    ]
    widest = max([Scope.MAIN, *(fit.scope for fit in fits)])
    fields: dict[str, Quantity] = {}
    for prefix, scope in (("", widest), ("peak_", Scope.PEAK)):
        if best := _best([fit for fit in fits if fit.scope is scope]):
            fields |= {prefix + name: value for name, value in _signed(best, team).items()}
    for fit in (fit for fit in fits if fit.scope is not Scope.PEAK):
        reason = OF_A_PART if fit.scope < Scope.MAIN else _NOT_THE_FIT
        for name, (value, _) in fit.parameters.items():
            if name not in fields and (name == "alpha" or "alpha" not in fields):
                sentences[0].left_out.append((name, Unread(f"{name} {value:g}", reason)))
    return fields


def _best(fits: list[Fit]) -> Fit | None:
    """The fit that the authors rank highest, else their first. No other stands in for it."""
    if len({fit.interval for fit in fits if fit.parameters}) != 1:
        return None  # several stretches of the burst, and no telling which is the whole
    favourite = max(fits, key=lambda fit: fit.endorsement)
    if favourite.endorsement is Endorsement.ALTERNATIVE:
        return None
    own = (fit for fit in (favourite, *fits) if fit.model == favourite.model and fit.parameters)
    return next(own, None)


def _signed(fit: Fit, team: Team) -> dict[str, Quantity]:
    found = dict(fit.parameters)
    model = fit.model or ("band" if "beta" in found else "cutoff" if "epeak" in found else None)
    allowed = _PARAMETERS.get(model or "power_law", set())
    # Without its Epeak, a curved fit's alpha would be taken for a power law's.
    if not found.keys() <= allowed or ("epeak" in allowed and "epeak" not in found):
        return {}
    alpha, beta = found.pop("alpha", None), found.pop("beta", None)
    if model == "band" and beta and beta.value > 0:
        # Either both indices are written as positive, or beta's minus sign was left out.
        if alpha and alpha.value > 0 and team.index_sign == -1:
            return found | {"alpha": alpha.times(-1), "beta": beta.times(-1)}
        return found | ({"alpha": alpha} if alpha and alpha.value < 0 else {})
    if beta:
        found["beta"] = beta
    if alpha and (sign := _alpha_sign(fit, model, alpha.value, team)):
        found["alpha"] = alpha.times(sign)
    return found


def _alpha_sign(fit: Fit, model: str | None, written: float, team: Team) -> int | None:
    """What the written index must be multiplied by; None if there is no telling."""
    if model == "band":
        return 1 if team.index_sign != -1 or "beta" in fit.parameters or written < 0 else None
    if model != "cutoff" and abs(written) > SURELY_FALLING:
        return -1 if written > 0 else 1
    if model == "cutoff" and fit.formula_sign:
        return fit.formula_sign
    if team.index_sign == -1:
        return 1 if fit.is_index_called_alpha and written < 0 else -1
    # Konus-Wind's early circulars have E^-alpha, and its later ones E^alpha.
    return 1 if team.index_sign == 1 or written < SURELY_FALLING else None
