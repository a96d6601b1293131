"""A VOEvent's XML, flattened. No entity is expanded, and nothing is fetched."""

from typing import NamedTuple, NoReturn
from xml.parsers import expat

from grbz_infer.errors import InputError
from grbz_infer.readers.limits import MAX_VOEVENT_LENGTH


class VOEvent(NamedTuple):
    """Where a name comes more than once, the first counts."""

    attributes: dict[str, str]
    """The root's, such as `role` and `ivorn`."""
    params: dict[str, str]
    """Each `Param`'s value, whatever its group."""
    texts: dict[str, str]
    """Each element's text, such as that of `ISOTime`."""
    retracted: list[str]
    """The IVORNs that it cites as retracted."""

    def says(self, flag: str) -> bool | None:
        """A parameter that is true or false; None if it is not there."""
        return {"true": True, "false": False}.get(self.params.get(flag, "").lower())


def parse_voevent(text: str) -> VOEvent:
    """Raises `InputError` unless the text is one whole VOEvent."""
    if len(text) > MAX_VOEVENT_LENGTH:
        raise InputError(
            f"the VOEvent is longer than the limit of {MAX_VOEVENT_LENGTH:,} characters"
        )
    event = VOEvent({}, {}, {}, [])
    opened: list[tuple[dict[str, str], list[str]]] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        tag = tag.rpartition(":")[2]
        if not opened:
            if tag != "VOEvent":
                raise InputError("the XML is not a VOEvent")
            event.attributes.update(attributes)
        elif tag == "Param":
            event.params.setdefault(attributes.get("name", ""), attributes.get("value", "").strip())
        opened.append((attributes, []))

    def end(tag: str) -> None:
        attributes, pieces = opened.pop()
        content = "".join(pieces).strip()
        event.texts.setdefault(tag.rpartition(":")[2], content)
        if attributes.get("cite") == "retraction":
            event.retracted.append(content)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda piece: opened[-1][1].append(piece)
    parser.StartDoctypeDeclHandler = _refuse_doctype
    try:
        parser.Parse(text.strip(), True)
    except (expat.ExpatError, ValueError) as error:
        raise InputError(f"the VOEvent is not one whole XML document ({error})") from error
    return event


def _refuse_doctype(*_: object) -> NoReturn:
    """Only a DOCTYPE can declare an entity or name another file, and no notice has one."""
    raise InputError("a VOEvent may not have a DOCTYPE")
