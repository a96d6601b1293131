"""The Photometry and Redshift fields of a notice in GCN's schema."""

from collections.abc import Mapping
from math import log10, nan
from typing import Any

from grbz_infer.bursts import marks
from grbz_infer.bursts.fields import FIELDS
from grbz_infer.bursts.filters import find_filter, system_of
from grbz_infer.bursts.photometry import CIRCULAR, LIMIT_SIGMAS, MAGNITUDES, MAX_ERROR, Point
from grbz_infer.errors import InputError
from grbz_infer.messages.message import Message, Unread
from grbz_infer.readers.fields import read_fields
from grbz_infer.readers.limits import MAX_NAME_LENGTH, MAX_NOTICE_POINTS
from grbz_infer.readers.notices.gamma_rays import with_errors
from grbz_infer.readers.notices.triggers import mjd_in, number_in

_DEFAULT_SIGMAS = 5.0
_SHOWN = 20  # characters of a filter's name


def with_photometry(message: Message, notice: Mapping[Any, Any]) -> Message:
    """With the notice's own magnitude, and those that it lists under `photometry`."""
    listed = notice.get("photometry")
    entries = [notice, *(listed if isinstance(listed, list) else [listed])]
    if len(entries) > MAX_NOTICE_POINTS + 1:
        raise InputError(f"the notice has more than the limit of {MAX_NOTICE_POINTS:,} points")
    points, unread = [], list(message.unread)
    for entry in entries:
        if not isinstance(entry, Mapping) or entry.get("mag") is entry.get("limiting_mag") is None:
            continue
        try:
            points.append(_point(entry, notice))
        except InputError as error:
            text = f"a magnitude in {str(entry.get('filter'))[:_SHOWN]!a}"
            unread.append(Unread(text, str(error)))
    if isinstance(data := notice.get("data"), Mapping) and data.get("photometry"):
        unread.append(Unread("the photometry under data", "it is of a survey's candidates"))
    return message._replace(points=tuple(points), unread=tuple(unread))


def _point(entry: Mapping[Any, Any], notice: Mapping[Any, Any]) -> Point:
    if entry.get("event_name") not in (None, notice.get("event_name")):
        raise InputError("it is of another event")
    makers = (entry.get(key) or notice.get(key) for key in ("mission", "telescope", "instrument"))
    camera = " ".join(each for each in makers if isinstance(each, str))[:MAX_NAME_LENGTH]
    camera = camera.encode(errors="replace").decode()
    if not (passband := find_filter(str(entry.get("filter"))[:MAX_NAME_LENGTH], camera)):
        raise InputError("its filter is not known")
    if (system := str(entry.get("mag_system") or "AB")).lower() not in ("ab", "vega"):
        raise InputError("its system is neither AB nor Vega")
    is_limit, error = entry.get("mag") is None, number_in(entry.get("mag_error"))
    mag = _limit(entry) if is_limit else number_in(entry["mag"])
    if not MAGNITUDES[0] < mag < MAGNITUDES[1] or (not is_limit and abs(error) > MAX_ERROR):
        raise InputError("it, its error or its significance is not a possible one")
    ends = [mjd_in(entry.get(f"observation_{end}")) for end in ("start", "stop")]
    times = list(filter(None, ends))
    return Point.of_mag(
        passband,
        mag,
        nan if is_limit or not error > 0 else error,
        is_limit=is_limit,
        system=system_of(passband, system),
        mjd=sum(times) / len(times) if times else nan,
        telescope=camera,
        source=CIRCULAR,
    )


def _limit(entry: Mapping[Any, Any]) -> float:
    stated = entry.get("limiting_mag_sigma")
    sigmas = _DEFAULT_SIGMAS if stated is None else number_in(stated)
    deeper = 2.5 * log10(sigmas / LIMIT_SIGMAS) if sigmas >= 1 else nan
    return number_in(entry["limiting_mag"]) + deeper


def with_redshift(message: Message, notice: Mapping[Any, Any]) -> Message:
    """Only a spectrum of the burst itself gives a measured redshift."""
    if notice.get("redshift") is None:
        return message
    z, (low, high) = number_in(notice["redshift"]), FIELDS["redshift"].valid
    if not low < z < high:
        return message.leaving_out("the redshift", "it is not a possible one")
    measure, is_hosts = notice.get("redshift_measure"), notice.get("redshift_type") == "host"
    if measure == "spectroscopic" and not is_hosts:
        read = read_fields("", with_errors(notice, ("redshift",)))
        values = {"redshift": z, marks.QUOTED_REDSHIFT: 1.0}
        if 0 <= (error := read.values.get("redshift_err", nan)) < high:
            values["redshift_err"] = error
    else:
        unsure = marks.HOST if is_hosts else marks.TENTATIVE
        kind = marks.PHOTOMETRIC if measure == "photometric" else unsure
        values = {"z_reported": z, marks.Z_REPORTED_KIND: kind}
    return message._replace(values={**message.values, **values}, is_redshift_report=True)
