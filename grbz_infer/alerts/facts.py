"""A live burst in words, for the terminal and the page alike."""

from math import isnan, nan

from grbz_infer.alerts.live import LiveBurst
from grbz_infer.alerts.outlook import Outlook
from grbz_infer.alerts.tracked import Tracked
from grbz_infer.analysis.planning.exposures import OUT_OF_REACH
from grbz_infer.bursts.photometry import Point
from grbz_infer.outputs.wording import describe_place
from grbz_infer.preview import peak_cells
from grbz_infer.sky.visibility import DARK, LOWEST, Night, Visibility
from grbz_infer.times import HOUR, duration, moment_of

_CAUTIONS = {
    "ambiguous_class": "it may be a short burst",
    "dark": "no afterglow has been seen, and dust may hide one as distance does",
    "conflict": "some of the evidence disagrees",
    "extrapolated": "its gamma rays are unlike those of the training bursts",
    "in_training": "the models were trained on this burst",
}
_KINDS = {"short": "Short burst", "merger": "Merger", "invalid_input": "Bad input"}


def clock(mjd: float) -> str:
    """The time of day, in UTC."""
    return f"{moment_of(mjd):%H:%M}"


def date_and_time(mjd: float) -> str:
    """To the minute."""
    return f"{moment_of(mjd):%Y-%m-%d %H:%M} UTC"


def percent(probability: float) -> str:
    """Never 0% or 100%, which no estimate is."""
    if not 0.01 <= probability <= 0.99:
        return "<1%" if probability < 0.5 else ">99%"
    return f"{probability:.0%}"


def age(burst: LiveBurst) -> str:
    """Without a trigger time, it is a lower limit."""
    return "over " * isnan(burst.result.trigger_time) + duration(burst.hours_since)


def verdict(result: Tracked) -> str:
    """The redshift in a few words."""
    if not isnan(result.z_measured):
        return f"z = {result.z_measured:g}, measured" + ", short" * (result.status == "short")
    if result.status != "ok":
        return _KINDS.get(result.status, "No p(z) yet")
    if result.evidence == ("prior",):
        return "No clue to z yet"
    return f"z ~ {result.z_peak:.1f}"


def chances(result: Tracked) -> dict[str, str]:
    """Empty without a p(z)."""
    tails = {"z > 4": result.p_z_gt_4, "z > 6": result.p_z_gt_6, "z < 0.5": result.p_z_lt_0p5}
    return {f"P({tail})": percent(p) for tail, p in tails.items() if result.status == "ok"}


def position(result: Tracked) -> str:
    """As a telescope takes it, with the 90% error."""
    return describe_place(result.ra, result.dec, result.position_err)


def _band(passband: object) -> str:
    """Beside a redshift, `z = 20.6` would mislead."""
    return "z-band" if passband == "z" else str(passband)


def describe_point(point: Point) -> str:
    """With its time since the trigger."""
    when = "" if isnan(point.time) else f" at {duration(point.time / HOUR)}"
    if not point.flux > 0:
        return f"{point._replace(time=nan)}{when}"
    error = f" ± {point.mag_err:.2f}" if point.flux_err >= 0 and not point.is_limit else ""
    amount = f"{'>' if point.is_limit else '='} {round(point.mag, 2):g}{error} {point.system}"
    return f"{_band(point.passband)} {amount.rstrip()}{when}"


def describe_night(night: Night) -> str:
    """The site, its darkness and the Moon."""
    start, end = night.darkness
    darkness = f"the Sun stays above {DARK:g}°"
    if not isnan(start):
        darkness = f"dark from {clock(start)} to {clock(end)} UTC"
    return f"{night.site.name}: {darkness}, Moon {night.moon_illumination:.0%} lit"


def _sky(seen: Visibility) -> str:
    up = f"no dark time left above {LOWEST:g}°"
    if seen.hours_up:
        start = "now" if seen.up_from <= seen.night.now else clock(seen.up_from)
        up = f"{duration(seen.hours_up)} above {LOWEST:g}° ({start} to {clock(seen.up_until)})"
    return f"altitude {round(seen.altitude)}°, {up}, Moon {seen.moon_distance:.0f}° away"


def _redshift(result: Tracked) -> str:
    if result.status == "skipped":
        return "none: nothing was read from its messages"
    if result.status != "ok":
        return f"none: {result.reason}"
    peaks = zip(result.peaks, peak_cells(result, 1)[1], strict=True)
    is_split = len(result.peaks) > 1
    described = (
        f"{peak.z:.1f} ({interval})" + f" with {percent(peak.probability)}" * is_split
        for peak, interval in peaks
    )
    return f"z = {', or '.join(described)}; from {', '.join(result.evidence)}"


def _expected(outlook: Outlook) -> str:
    band, (mag, bright, faint) = _band(outlook.filter), outlook[1:4]
    if faint < OUT_OF_REACH:
        return f"{band} = {mag:.1f} ({bright:.1f}-{faint:.1f}) AB now"
    if mag < OUT_OF_REACH:
        return f"{band} = {mag:.1f} (from {bright:.1f}, and perhaps far fainter) AB now"
    return f"{band} > {bright:.1f} AB now"


def facts(burst: LiveBurst) -> dict[str, str]:
    """All but the name, age, verdict, chances and circulars, each under its label."""
    result, outlook, detection = burst.result, burst.outlook, burst.latest_detection
    said = {"Position": position(result)}
    if burst.visibility:
        said["Tonight"] = _sky(burst.visibility)
    said["p(z)"] = _redshift(result)
    if result.z_reported_kind and isnan(result.z_measured):
        said["Reported"] = f"z = {result.z_reported:g} ({result.z_reported_kind})"
    if latest := burst.latest:
        said["Latest"] = describe_point(latest)
        if detection and latest.is_limit:
            said["Last seen"] = describe_point(detection)
    if outlook:
        said["Expected"] = _expected(outlook) + ", if it has an afterglow" * (detection is None)
        said["Next"] = outlook.advice
    said["Caution"] = "; ".join(_CAUTIONS[flag] for flag in result.flags if flag in _CAUTIONS)
    return {label: text for label, text in said.items() if text}


def describe_count(bursts: int, days: float) -> str:
    """How many there are."""
    span = "day" if days == 1 else f"{days:g} days"
    return f"{bursts or 'No'} burst{'s' * (bursts != 1)} in the last {span}"
