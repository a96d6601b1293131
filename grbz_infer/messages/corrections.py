"""What messages take back: an earlier version, a name, a value, or the burst itself.

A withdrawal reaches only as far as its author can speak. Where it is not known whether it does,
the evidence stays, and the burst is in conflict. Each rule goes by the messages' numbers and dates,
and none by the order in which they came. All work in place, on a list with the oldest first.
"""

from collections.abc import Collection, Sequence
from math import isnan

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import BRIGHTNESS, HOST, LIMITS, PEAK_SPECTRUM, POSITION, SPECTRUM
from grbz_infer.bursts.measurements import Fault
from grbz_infer.bursts.names import bare_name, name_kind, stated_names
from grbz_infer.bursts.photometry import Point
from grbz_infer.messages.message import Message

WITHDRAWN = Fault("missing_input", "what was reported of the burst has been withdrawn")
NOT_A_GRB = Fault("retracted", "the event has been retracted, or found not to be a GRB")
REDSHIFTS = ("redshift", marks.QUOTED_REDSHIFT, "z_reported", *LIMITS)
"""The fields that tell of a redshift. Each stands for its errors and marks too."""

_NOTICED_WITHIN = 2.0  # days, for a wrong name
_ARCSECOND = 1 / 3600  # no X-ray position is so good
_ANOTHERS = "it is another team's"
_GO_TOGETHER = (POSITION, SPECTRUM, PEAK_SPECTRUM, REDSHIFTS)
_CONVENTIONS = frozenset({"emin", "emax", "peak_window", marks.INSTRUMENT, marks.CONVERTED})


def is_one_team(one: Message, other: Message) -> bool | None:
    """Whether two messages are by the same people; None if there is no telling."""
    if one.instrument and other.instrument:
        return one.instrument == other.instrument
    # Large teams share members, so the first author of one must have signed the other.
    pairs = ((one.authors, other.authors), (other.authors, one.authors))
    if any(leader in theirs for ours, theirs in pairs for leader in _leaders(ours)):
        return True
    names_people = (any(" " in author for author in ours) for ours, _ in pairs)
    return False if all(names_people) else None


def _leaders(authors: Sequence[str]) -> Sequence[str]:
    """Any team's name, which is one word, and the first author."""
    return authors[: 1 if authors and " " in authors[0] else 2]


def without(message: Message, fields: Collection[str]) -> Message:
    """The message without some fields, and without their errors and marks, such as `t90_rough`."""
    values = {
        name: value
        for name, value in message.values.items()
        if name not in fields and name.rpartition("_")[0] not in fields
    }
    return message._replace(values=values)


def _withdrawn(message: Message, fault: Fault = WITHDRAWN) -> Message:
    return message._replace(values={}, points=(), fault=fault)


def _disputed(message: Message) -> Message:
    return message._replace(values={**message.values, marks.DISAGREES: 1.0})


def _by_number(messages: Sequence[Message]) -> dict[float | None, int]:
    return {message.circular_id: index for index, message in enumerate(messages)}


def correct_names(messages: list[Message]) -> None:
    """Give misnamed circulars, and bare retractions, to their bursts."""
    numbered = _by_number(messages)
    for index, message in enumerate(messages):
        if not message.corrects:
            continue
        cited = [numbered[number] for number in message.cited if number in numbered]
        if not message.name:  # it is of the burst whose circular it cites, unless that is a slip
            own = (messages[i] for i in cited if is_one_team(message, messages[i]) is not False)
            message = messages[index] = message._replace(name=next((m.name for m in own), ""))
        if message.misnamed:
            for each in (i for i in cited if messages[i].circular_id in message.misnamed):
                if _has_name(messages[each], message.name):
                    continue
                # The number alone may be a slip, so the wrong name or the authors must agree.
                if _has_name(messages[each], message.wrong_name) or (
                    not message.wrong_name and is_one_team(message, messages[each])
                ):
                    messages[each] = _renamed(messages[each], message.name)
                else:
                    messages[index] = messages[index].leaving_out(
                        f"the renaming of GCN {messages[each].circular_id}",
                        "neither its name nor its authors bear out that number",
                    )
        elif message.wrong_name and (suspect := _last_misnamed(messages, message)) is not None:
            is_own = is_one_team(message, messages[suspect])
            wrong = messages[suspect]
            messages[suspect] = _renamed(wrong, message.name) if is_own else _disputed(wrong)


def _renamed(message: Message, name: str) -> Message:
    """A trigger's date may have come from the wrong name."""
    old, new = (
        [bare.removeprefix("EP")[:6] for bare in stated_names(each)]
        for each in (message.name, name)
    )
    return without(message, ["trigger_time"] * (old != new))._replace(name=name)


def _has_name(message: Message, name: str) -> bool:
    return bool(name) and stated_names(message.name) == stated_names(name)


def _last_misnamed(messages: Sequence[Message], correction: Message) -> int | None:
    """The wrong name may be a real burst's, so only the same team's last circular is suspect."""
    for index in reversed(range(len(messages))):
        message = messages[index]
        if (
            message.rank < correction.rank
            and message.instrument == correction.instrument
            and _has_name(message, correction.wrong_name)
            and is_one_team(correction, message) is not False
        ):
            age = correction.sent - message.sent if correction.sent and message.sent else 0
            return index if age <= _NOTICED_WITHIN else None
    return None


def correct_values(messages: list[Message]) -> None:
    """Apply one burst's corrections. A cited number of another burst's is a slip."""
    _update_series(messages)
    numbered, as_sent = _by_number(messages), messages.copy()
    for index in [index for index, message in enumerate(messages) if message.corrects]:
        message = messages[index]
        cited = sorted(numbered[number] for number in numbered.keys() & message.withdraws)
        cited = [] if message.is_not_grb else cited  # whether the event stands is for `_deny`
        others = [each for each in cited if is_one_team(message, messages[each]) is False]
        for each in (each for each in cited if each not in others):
            _withdraw(messages, each, index)
            # As sent, because an earlier correction may already have taken its points.
            new = (_in_place_of(point, as_sent[each].points) for point in messages[index].points)
            messages[index] = messages[index]._replace(points=tuple(new))
        earlier = [each for each in range(index) if messages[each].rank < message.rank]
        if message.retracts_afterglow and cited == others:
            _retract_own_afterglow(messages, earlier, others, index)
        elif not message.wrong_fields:
            _dispute(messages, [i for i in others if messages[i].measures], index, _ANOTHERS)
        if message.corrects_redshift:
            _correct_redshifts(messages, earlier, message)
        if message.is_not_grb:
            _deny(messages, index)


def _update_series(messages: list[Message]) -> None:
    """What a notice gives replaces what its series gave before."""
    fields: dict[str, set[str]] = {}
    taken: set[tuple[object, ...]] = set()
    for index in reversed(range(len(messages))):
        if not (series := (notice := messages[index]).series):
            continue
        later, keys = (
            fields.setdefault(series, set()),
            [_exposure(series, p) for p in notice.points],
        )
        points = tuple(p for p, key in zip(notice.points, keys, strict=True) if key not in taken)
        messages[index] = without(notice, later)._replace(points=points)
        own = notice.values.keys() - _CONVENTIONS
        later.update(own, *(group for group in _GO_TOGETHER if not own.isdisjoint(group)))
        taken.update(keys)


def _exposure(series: str, point: Point) -> tuple[object, ...]:
    return series, point.passband, repr((point.time, point.mjd))


def _withdraw(messages: list[Message], cited: int, by: int) -> None:
    """New magnitudes leave a redshift standing, and a false afterglow leaves the gamma rays."""
    wrong, correction = messages[cited], messages[by]
    if fields := correction.wrong_fields:
        messages[cited], messages[by] = _corrected(wrong, correction, fields)
    elif correction.retracts_afterglow:
        messages[cited] = _without_afterglow(wrong)
    elif wrong.points and (_sees_afterglow(correction) or wrong.instrument):
        messages[cited], messages[by] = _corrected(wrong, correction, [marks.POINTS])
    else:
        is_trigger = marks.ANNOUNCED in wrong.values
        messages[cited] = _withdrawn(wrong, NOT_A_GRB if is_trigger else WITHDRAWN)


def _corrected(
    wrong: Message, correction: Message, fields: Sequence[str]
) -> tuple[Message, Message]:
    """Both, once the fields have been taken from the one."""
    old, new = wrong.points, correction.points
    wrong = without(wrong, fields)
    if marks.POINTS in fields:
        # One filter's slip spoils no other. Several point to a fault that they all share.
        filters = {point.passband for point in new}
        kept = (point for point in old if len(filters) == 1 and point.passband not in filters)
        wrong = wrong._replace(points=tuple(kept))
    for fit in (SPECTRUM, PEAK_SPECTRUM):
        rest = without(wrong, fit)
        if not correction.values.keys().isdisjoint(fit):  # a fit is only ever taken whole
            moved = {name: v for name, v in wrong.values.items() if name not in rest.values}
            wrong, correction = rest, correction._replace(values={**moved, **correction.values})
        elif fit[-1] in fields:  # without its Epeak, it would pass for a power law
            wrong = rest
    return wrong, correction


def _dispute(messages: list[Message], disputed: Sequence[int], by: int, reason: str) -> None:
    for index in disputed:
        number = messages[index].circular_id
        what = "an earlier message" if number is None else f"GCN {number}"
        messages[index] = _disputed(messages[index])
        messages[by] = messages[by].leaving_out(f"the withdrawal of {what}", reason)


def _in_place_of(point: Point, replaced: Sequence[Point]) -> Point:
    """A corrected magnitude has the telescope of the point it replaces, and if none, its time."""
    same = [other for other in replaced if other.passband == point.passband]
    if same:
        point = point._replace(telescope=same[0].telescope)
    if len(same) == 1 and isnan(point.time) and isnan(point.mjd):
        return point._replace(time=same[0].time, mjd=same[0].mjd)
    return point


def _sees_afterglow(message: Message) -> bool:
    return not all(point.is_limit for point in message.points)


def _without_afterglow(message: Message) -> Message:
    """A false candidate takes with it its place and redshift, and its limits in other filters."""
    is_its_place = not message.instrument or message.values.get("position_err", 1) < _ARCSECOND
    own = (*POSITION, *HOST, *REDSHIFTS) if is_its_place else ()
    return without(message, own)._replace(points=())


def _retract_own_afterglow(
    messages: list[Message], earlier: Sequence[int], cited: Sequence[int], by: int
) -> None:
    """For a retraction that cites nothing of its team's. What it does cite may be the discovery."""
    seen = [i for i in earlier if _sees_afterglow(messages[i])]
    teams = {index: is_one_team(messages[by], messages[index]) for index in seen}
    for index in (own := [index for index in seen if teams[index]]):
        messages[index] = _without_afterglow(messages[index])
    if not own:
        _dispute(messages, [index for index in seen if index in cited], by, _ANOTHERS)
        unknown = [index for index in seen if teams[index] is None]
        _dispute(messages, unknown, by, "it is not cited, and may be another team's")


def _correct_redshifts(messages: list[Message], earlier: Sequence[int], by: Message) -> None:
    """A new redshift is the latest word, whoever gave the old one. A bare retraction is not."""
    is_replaced = "redshift" in by.values
    for index in earlier:
        if is_replaced or is_one_team(by, messages[index]) is not False:
            messages[index] = without(messages[index], REDSHIFTS)


def _deny(messages: list[Message], index: int) -> None:
    """The event is no GRB, unless others show that it is, or a later burst has its name."""
    denial, earlier, later = messages[index], messages[: index + 1], messages[index + 1 :]
    if denial.series:
        if any(each.series == denial.series and each.measures for each in later):
            return
        reached = {denial.series, *denial.withdraws_series}
        own = [i for i, each in enumerate(messages) if each.series in reached]
        stands = any(
            each.series not in reached and (_sees_afterglow(each) or _has_gamma_rays(each))
            for each in messages
        )
    else:
        since = max(each.sent or each.values.get("trigger_time", 0) for each in earlier)
        if since and any(each.values.get("trigger_time", 0) > since for each in later):
            messages[: index + 1] = map(_withdrawn, earlier)
            return
        if any(each.is_grb_after_all or _shows_a_grb(each) for each in later):
            return
        # A mistyped trigger number must not undo a measured burst, nor one team undo another's.
        own, is_named = [], _is_grbs(denial.name)
        stands = any(
            _was_measured(each) and (not is_named or _is_another_instruments(each, denial))
            for each in earlier
        )
        if stands:
            messages[index] = _disputed(denial).leaving_out(
                "that the event is no GRB", "others have measured it"
            )
    for each in own if stands else range(len(messages)):
        messages[each] = _withdrawn(messages[each], WITHDRAWN if stands else NOT_A_GRB)


def _is_another_instruments(message: Message, denial: Message) -> bool:
    return bool(denial.instrument) and message.instrument not in ("", denial.instrument)


def _has_gamma_rays(message: Message) -> bool:
    return not message.values.keys().isdisjoint((*BRIGHTNESS, marks.ANNOUNCED, "t90", "redshift"))


def _was_measured(message: Message) -> bool:
    return "redshift" in message.values or ("fluence" in message.values and _is_grbs(message.name))


def _shows_a_grb(message: Message) -> bool:
    return _was_measured(message) or (_sees_afterglow(message) and _is_grbs(message.name))


def _is_grbs(name: str) -> bool:
    return name_kind(bare_name(name)) is not None
