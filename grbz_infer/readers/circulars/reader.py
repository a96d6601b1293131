"""A circular's subject and body in, all that it says of one burst out."""

from math import nan

from grbz_infer.bursts.fields import BRIGHTNESS
from grbz_infer.bursts.measurements import Fault
from grbz_infer.readers.alert import Alert, skipped
from grbz_infer.readers.circulars import names, places
from grbz_infer.readers.circulars.corrections import find_correction
from grbz_infer.readers.circulars.gamma_rays import read_gamma_rays
from grbz_infer.readers.circulars.scopes import scoped
from grbz_infer.readers.circulars.teams import Team, find_team
from grbz_infer.readers.circulars.text import split_sentences, tidy

_NO_BRIGHTNESS = "no fluence or peak flux of the whole burst was found in the circular"
_NO_TEAM = "the circular is not from a gamma-ray team that is read"


def read_circular(
    subject: str, body: str, number: float | None = None, sent: float | None = None
) -> Alert:
    """The burst in a circular that was sent at an MJD. A doubtful value is left out."""
    heading, sentences = tidy(subject).lower(), split_sentences(tidy(body))
    text = " ".join(sentences)
    triggers = names.triggers_in_subject(heading)
    if names.denies_a_grb(heading) or (triggers and names.names_another_source(heading)):
        # Any name in the body may be that of a real burst, which this event was taken for.
        name, *aliases = names.find_names(heading, "") or [""]
        alert = skipped("the circular says that the event is not a GRB", name)
        return alert._replace(aliases=(*aliases, *triggers), is_not_grb=True)
    name, *aliases = names.find_names(heading, text) or [""]
    if reason := names.why_not_one_burst(name, heading):
        return skipped(reason, name)

    team, authors = find_team(heading, text)
    correction = find_correction(name, heading, sentences, number, team is not None)
    name, values, reason = correction.name, {}, _NO_TEAM
    if team and not (reason := names.why_not_a_detection(name, heading, text)):
        values = _read_detection(team, authors, name, sentences, sent)
        if team.is_announcement or "trigger_time" in values:
            own = names.own_triggers(text, team.instrument, values.get("trigger_time", nan))
            triggers += [trigger for trigger, fits in own.items() if fits]
            if len(own) > 1 and not any(own.values()):  # two numbers outvote a mistyped time
                del values["trigger_time"]
        if not team.is_announcement and values.keys().isdisjoint(BRIGHTNESS):
            reason = _NO_BRIGHTNESS
    return Alert(
        name,
        values,
        Fault("skipped", reason) if reason else None,
        instrument=team.instrument if team else "",
        aliases=tuple(dict.fromkeys([*aliases, *triggers])),
        withdraws=correction.withdraws,
        wrong_name=correction.wrong_name,
        misnamed=correction.misnamed,
    )


def _read_detection(
    team: Team, authors: set[str], name: str, sentences: list[str], sent: float | None
) -> dict[str, float]:
    text, values = " ".join(sentences), {}
    if "gamma rays" in team.reads:
        values = read_gamma_rays(list(scoped(sentences, name, authors)), text, team)
    if time := places.find_trigger_time(sentences, name, sent):
        values["trigger_time"] = time
    if "position" in team.reads:
        values |= places.find_position(text)
    if "reddening" in team.reads:
        values |= places.find_reddening(text)
    if team.is_announcement and team.band:
        values = {"announced": 1.0, "emin": team.band[0], "emax": team.band[1]} | values
    return values
