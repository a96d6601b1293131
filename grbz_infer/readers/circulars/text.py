"""One spelling for what circulars write in many: plain text, Markdown, TeX and mangled mail."""

import html
import re

from grbz_infer.readers.tables.cells import PLAIN_SIGNS

_SYMBOLS = PLAIN_SIGNS | str.maketrans(
    dict.fromkeys("’′‘´", "'")
    | dict.fromkeys("“”″", '"')
    | dict.fromkeys("∼≈≃～", "~")
    | dict.fromkeys("≥≳⩾＞", ">")
    | dict.fromkeys("≤≲⩽＜", "<")
    | dict.fromkeys("·⋅", "*")
    | dict.fromkeys("\xad\u200bÂ")
    | {"α": "alpha", "β": "beta", "σ": " sigma", "₀": "0", "₉": "9"}
    | {"（": "(", "）": ")", "，": ",", "：": ":"}
    | {"İ": "I"}  # its lower case is longer, which would shift every place after it
)
_TEX = {
    **{"pm": "±", "times": "x", "sim": "~", "simeq": "~", "approx": "~"},
    **dict.fromkeys(("ge", "geq", "gtrsim", "gt"), ">"),
    **dict.fromkeys(("le", "leq", "lesssim", "lt"), "<"),
    **dict.fromkeys(("rm", "mathrm", "text", "textrm", "textit", "textbf"), ""),
    **{"prime": "'", "arcsec": '"', ",": " "},
}
_SPELLINGS = (
    *(("$", ""), ("{", ""), ("}", ""), ("^'", "'"), ("''", '"')),
    *(("<sup>", "^"), ("</sup>", ""), ("<sub>", ""), ("</sub>", "")),
    *(("10**", "10^"), ("cm**", "cm^"), ("E**", "E^"), ("**", "")),
    ("+--", "---"),  # a table's rule
    *(("+/-", "±"), ("-/+", "±"), ("+-", "±"), ("+ / -", "±"), ("+/ -", "±"), ("+/0.", "±0.")),
    ("=3D", "="),  # left over from quoted-printable mail
)
_NOT_ASCII = re.compile(r"[^\0-~]+")  # translating a whole circular is slow
_TEX_COMMAND = re.compile(r"\\(n(?!u\b)|[a-z]{2,9}|,|)")
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
_JAPANESE_MAIL = re.compile(r"\x1b?\$B(?:(!\^)|[!-~]{2,20}?)\x1b?\(B")
_REPAIRS = tuple(
    (clue, re.compile(pattern), plain)
    for clue, pattern, plain in (
        ("](", r"\[([^\[\]]{1,200})\]\(http[^\s)]{1,500}\)", r"\1"),
        ("://", r"https?://\S++", " "),
        ("`", r"`(?<=\b[ugriz]`)(?<!`.`)", "'"),
        ("`", "`", ""),
        ('"', r'"(?<![\d.]")(?<!\d ")', ""),  # quotation marks, but not arcseconds
        ("\ufffd", r"(?<=\d)\s{0,4}\ufffd{1,3}\s{0,4}(?=[\d.])", " ± "),
        ("\ufffd", r"(?<=\b[ugriz])\ufffd{1,3}(?!\ufffd)", "'"),
        ("\ufffd", r"\ufffd{1,9}+(?! ?[\d.])", " "),  # before a number, it may have been a minus
        # Markdown's `*T90*`, `_2.6 s_` and `*E*peak`, but not `exp(-E*x)` or `E_p,z and T_90`.
        ("*", r"\*(?<![\w)]\*)([A-Za-z](?=\*)|[^\s*][^*]{0,80}(?<!\s)(?=\*(?!\w)))\*", r"\1"),
        ("_", r"_(?<![\w)]_)_?([^\s_](?:[^_]|_(?=[^\W_])){0,80}+)(?<!\s)__?", r"\1"),
        ("T0", r"T0 ?\([A-Z][A-Za-z/-]{1,11}\)", "T0"),
    )
)
"""A cheap clue that a pattern may be there, the pattern, and what takes its place."""
_WRAPPED_AT_HYPHEN = re.compile(r"-(?<=\w-)\s(?=[A-Za-z])(?!and |or )")
_SIGNS = frozenset("-+=~:")
_RULE = "-=_+|:*#~'. "
# Full stops are often left out, so a capital "The" begins a sentence too. An initial ends none, and
# "Both in the 20 keV - 10 MeV range" belongs to the sentence before it.
SENTENCE_BREAK = re.compile(
    r" (?=[A-Z\d])(?:(?<=[.!?] )(?<![ (.][A-Z]\. )(?<!al\. )(?<!Circ\. )(?<!Dec\. )(?<! et\. )"
    r"(?!Both (?:in|are|val))(?=[A-Z]|(?<![A-Z][a-z]{2}\. )\d[-.) ])"
    r"|(?=The |A Band|All the )|(?<=\d s )(?=T90 \(15))"
)


def normalise(text: str) -> str:
    """The text with plain signs, single spaces, and no markup, links, rules or empty lines.

    Case and line breaks are kept, as filters and tables need them.
    """
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    if "$B" in text:
        text = _JAPANESE_MAIL.sub(lambda escaped: "±" if escaped[1] else " ", text)
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_SYMBOLS), text)
    if "\\" in text:
        text = _TEX_COMMAND.sub(_plain_command, text)
    for written, plain in _SPELLINGS:
        if written[0] in text:  # one character is found many times faster than several
            text = text.replace(written, plain)
    for clue, pattern, plain in _REPAIRS:
        if clue[0] in text and clue in text:
            text = pattern.sub(plain, text)
    lines = [" ".join(line.split()) for line in text.split("\n")]
    # Mail may have put a lone sign on a line.
    text = "\n".join([line for line in lines if line.strip(_RULE) or line in _SIGNS])
    return _WRAPPED_AT_HYPHEN.sub("-", text)


def _plain_command(command: re.Match[str]) -> str:
    """Any other backslash is Markdown's escape, or comes before a name such as alpha."""
    return "\n" if command[1] == "n" else _TEX.get(command[1], command[1])
