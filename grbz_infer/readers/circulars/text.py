"""One spelling for what circulars write in many: plain text, Markdown, LaTeX and mangled mail."""

import html
import re

from grbz_infer.readers.tables.cells import PLAIN_SIGNS

_SYMBOLS = PLAIN_SIGNS | str.maketrans(
    {"α": "alpha", "β": "beta", "σ": " sigma", "∼": "~", "≈": "~", "≃": "~", "·": "*", "⋅": "*"}
    | {"（": "(", "）": ")", "，": ",", "：": ":"}
    | {"≤": "<", "≲": "<", "≥": ">", "≳": ">", "₀": "0", "₉": "9", "\xad": None, "\u200b": None}
)
_SPELLINGS = (
    *(("\\n", " "), ("\\pm", "±"), ("\\times", "x"), ("\\sim", "~"), ("\\approx", "~")),
    *(("\\rm", ""), ("\\mathrm", ""), ("\\,", " "), ("\\", ""), ("$", ""), ("{", ""), ("}", "")),
    *(("<sup>", "^"), ("</sup>", ""), ("<sub>", ""), ("</sub>", "")),
    *(("10**", "10^"), ("cm**", "cm^"), ("E**", "E^"), ("**", ""), ("`", ""), ('"', " ")),
    *(("Â±", "±"), ("+/-", "±"), ("-/+", "±"), ("+-", "±"), ("+ / -", "±"), ("+/ -", "±")),
)
_LOST_PLUS_MINUS = re.compile(r"(?<=\d) ?\ufffd{1,3} ?(?=[\d.])")
_LOST_SPACE = re.compile(r"(?<=[a-z\d]) \ufffd{2}(?=[a-z])")
_WRAPPED_AT_HYPHEN = re.compile(r"- (?<=\w- )(?=[A-Za-z])")
# Markdown's `*T90*`, `_2.6 s_` and `*E*peak`, but not `(E^alpha)*exp(-E*x)` or `E_p,z and T_90`.
_EMPHASIS = {
    "*": re.compile(r"\*(?<![\w)]\*)([A-Za-z](?=\*)|[^\s*][^*]{0,80}(?<! )(?=\*(?!\w)))\*"),
    "_": re.compile(r"_(?<![\w)]_)_?([^\s_](?:[^_]|_(?=[^\W_])){0,80}+)(?<! )__?"),
}
_LINK = re.compile(r"https?://\S++")
_LONG_ENTITY = re.compile(r"&#(?=\d{9})")  # Python refuses to convert thousands of digits
_TRIGGER_TIME = re.compile(r"T0 ?\([A-Za-z/-]{2,12}\)")
# Full stops are often left out, so a capital "The" begins a sentence too. An initial ends none, and
# "Both in the 20 keV - 10 MeV range" belongs to the sentence before it.
_SENTENCE_BREAK = re.compile(
    r" (?:(?<=[.!?] )(?<![ (.][A-Z]\. )(?<!al\. )(?!Both (?:in|are|val))(?=[A-Z]|\d[-.) ])"
    r"|(?=The |A Band|All the )|(?<=\d s )(?=T90 \(15))"
)


def tidy(text: str) -> str:
    """The text on one line, with plain signs, `±` for every plus-or-minus, and no links."""
    text = _LINK.sub(" ", html.unescape(_LONG_ENTITY.sub("", text))).translate(_SYMBOLS)
    for written, plain in _SPELLINGS:
        text = text.replace(written, plain)
    text = _TRIGGER_TIME.sub("T0", _WRAPPED_AT_HYPHEN.sub("-", " ".join(text.split())))
    for mark, emphasis in _EMPHASIS.items():
        text = emphasis.sub(r"\1", text) if mark in text else text
    if "\ufffd" in text:  # before a number, it may have been a minus sign
        text = _LOST_SPACE.sub(" ", _LOST_PLUS_MINUS.sub(" ± ", text))
    return text


def split_sentences(tidied: str) -> list[str]:
    """The sentences, in lower case."""
    return [sentence.lower() for sentence in _SENTENCE_BREAK.split(tidied)]
