"""A sentence or a table's row as tokens, and the phrases of a vocabulary among them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from grbz_infer.times import CLOCK, MONTHS, SECONDS_IN

UNIT = f"(?:(?=[smkhd])(?:{'|'.join(sorted(SECONDS_IN, key=len, reverse=True))}))"
ZERO = r"[Tt][_ ]?(?:[0ob]|GRB|grb|trig[a-z]{0,3}|burst)"
"""The trigger's time, as in `T0+26s`."""
FILTER = (
    r"(?:VT[-_ ]?[BR]|(?i:white|wh|(?:uv?)?[wm][12]|uu|bb|vv|[ubv](?=[_ ]?\(?fc))"
    r"(?i:[_ ]?\(?fc\)?)?|(?i:(?:sdss|sloan)[-_ ]?[ugriz]'?|clear|unfiltered|none|lum(?:inance)?)"
    r"|cyan|orange|TESS"
    r"|m[4-8]\d[05]|[Ff]\d{3}(?:W2?|w|LP|M)|[RI]_?[cC]|[BV]_?[jJ]|[KJ]_?[sS]|[grizK]p|zs|C[RV]"
    r"|[ugrizyK]['*]?|[UBVRIZYJHGLCWbvwqoc])"
)
"""What may be a filter. The circular's `Setting` says which one it is."""

_NUMBER = r"(?:\d{1,3},\d{3}(?![\d.,])|\d{1,7}(?:\.\d{1,12})?)"
_ERROR = r"(?:[01]?\.\d{1,4}|1(?!\.?\d))"
_MONTH = f"(?:{'|'.join(map(str.title, MONTHS))})(?:[a-z]{{0,5}}(?:ry|ch|il|e|y|st|t|er))?\\b\\.?"
_DAY = r"[0-3]?\d(?:\.\d{1,6})?(?![\d:])"
_YEAR = r"(?:19|20)\d\d"
_KINDS = {
    "blank": r"(?i:n[/.][da]\b)|(?<![^\s|])(?:-{1,9}|\.{3})(?![^\s|,])",
    "filter": (
        r"(?:(?<![\w'.*+^-])|(?<=\bm_)|(?<=mag_)|(?<=[A-Z]{3}-)(?<!USNO-)|(?<=\.\.)"
        rf"|(?:(?<=\.\d)|(?<=\.\d\d))(?=[BVRIC])){FILTER}(?=(?:lim(?:it)?|mag|AB)(?![a-z])"
        r"|(?![^\W_]|'|-\d|\.[A-Z]|\. ?[A-Z][a-z]+,? (?:et|and|\()))"
    ),
    "date": (
        rf"(?:{_YEAR}[-/.](?P<month>[01]?\d)[-/. ](?P<day>{_DAY})"
        rf"|(?:{_YEAR},? )?(?:(?P<day_first>{_DAY})(?:st|nd|rd|th)?[- ](?:of )?"
        rf"(?P<month_second>{_MONTH})(?! ?\d\d?\b(?!:))"
        rf"|(?P<month_first>{_MONTH}),?[- ]?(?P<day_second>{_DAY}))(?:,? {_YEAR}\b)?)T?"
    ),
    "after": rf"(?:{ZERO}|[Tt]|GRB) ?\+|(?:[Tt]_?(?:mid)? ?- ?{ZERO}|(?:d|[Dd]elta.?)?[Tt]) ?[=~]",
    "level": r"(?:\d\d?(?:\.\d)?|two|three|five)[- ]{0,3}(?i:sig(?:ma)?|sgima)(?![a-z])",
    "word": r"[^\W\d_][^\W_]*(?:'t)?",
    "citation": r"\((?=[^()]*(?:GCN|et al))(?!AB|Vega|calib)[^()=>~±]*\)",
    "position": (
        r"(?<![\d-])[-+]\d\d?(?:[:d°] ?\d\d?[:'m] ?[\d.]+s?|\.\d{4,})"
        r"|\d\d?h ?\d\d?m ?\d\d?\.?\d*s|\d{4}-\d{7}"
    ),
    "clock": rf"{CLOCK}Z?",
    "product": (
        rf"(?P<count>{_NUMBER}) ?(?P<first_unit>{UNIT})? ?[x*X] ?(?P<each>{_NUMBER})"
        rf"(?:[- ]?(?P<second_unit>{UNIT})\b)?(?:\+[\dx*+]{{1,30}})?"
    ),
    "number": (
        rf"(?:(?P<sign>[<>])[= ~]{{0,3}})?(?P<amount>{_NUMBER})"
        rf"(?: ?--? ?(?P<until>{_NUMBER})(?![- ]?sig|[-:]))?"
        rf"(?:[- ]?(?P<unit>{UNIT}(?![A-Za-z]|\d(?!\d[hm]))|%|\"|'|(?:arc|deg|UT|[mu]?Jy|[kMG]eV"
        r"|nm|AA?\b|cm|kpc|[eE][-+]?\d)[a-z]*))?(?P<mag> ?mag(?:nitudes?|s)?\b)?"
        rf"(?:(?: ?\(? ?± ?| ?\((?={_ERROR}\))| ?\+(?={_ERROR}[ /,]{{0,3}}-))(?P<error>{_ERROR})"
        rf"(?:[ /,]{{0,3}}-{_ERROR})?(?P<error_unit> ?(?:\"|arc|deg|[mu]Jy|s\b))?\)?)?"
    ),
    "mark": r"[^\s_]",
}
"""Each kind of token. The first that fits is taken."""
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))
_NUMERIC = re.compile(
    "|".join(
        f"(?P<{kind}>{_KINDS[kind]})"
        for kind in ("date", "level", "position", "clock", "product", "number")
    )
)
_NEXT = re.compile(
    r"[\s_]*+(?:(?P<word>(?=[A-Za-z])"
    r"(?!(?i:clear\b|white|none|unf|lum|cyan|orange|two|three|five|sloan|sdss|delta"
    rf"|.(?:lim|mag)\b|{'|'.join(MONTHS)}))(?:[a-z]{{3,}}+|[A-Z][a-z]{{2,}}+|a[nst]?|i[nst]|o[fnr]"
    r"|[Ww]e|by|to(?! ?[+=]))(?= |[,.] ))|(?P<mark>[,:;|)=~]|\.(?!\.))|(?P<digit>(?=\d))|(?=.))"
)
"""Most tokens are plain words and marks, which need none of the dear patterns."""
_STANDS_FOR = {kind: f"<{kind}>" for kind in ("citation", "level", "position")}


class Token(NamedTuple):
    """A word, a sign, or a whole number with its unit and error."""

    kind: str
    word: str
    """As the vocabulary has it."""
    match: re.Match[str]


def tokenise(text: str, start: int, end: int) -> list[Token]:
    """The tokens of one stretch of a text. `NOT` is the Nordic Optical Telescope, and no denial."""
    tokens = []
    while match := _NEXT.match(text, start, end):
        if (kind := match.lastgroup) in ("word", "mark"):
            word = match[kind].lower()
        else:
            if not (match := (_NUMERIC if kind else _TOKEN).match(text, match.end(), end)):
                break
            kind, word = match.lastgroup, match[0]
            word = _STANDS_FOR.get(kind or "") or (word if word == "NOT" else word.lower())
        tokens.append(Token(kind or "", word, match))
        start = match.end()
    return tokens


def is_magnitude(token: Token) -> bool:
    """Whether a token could be one: `19.3` and `>21`, but not `19.3 hours` or a redshift of 4."""
    match = token.match
    if token.kind != "number" or match["until"] or match["error_unit"] or "," in match["amount"]:
        return False
    has_no_unit = not match["unit"] or match.start("unit") == match.end("amount")
    least = 5 if "." in match["amount"] else 10
    is_in_range = least <= float(match["amount"]) < 30 and len(match["amount"]) <= len("19.1234")
    return is_in_range and has_no_unit and match["unit"] in (None, "m")


class Cue(NamedTuple):
    """A phrase's role, and the tokens from `first` up to `end` that it covers."""

    role: str
    first: int
    end: int


class Phrases:
    """One table of the vocabulary, ready to be looked for."""

    def __init__(self, table: Mapping[str, Sequence[str]]) -> None:
        self._by_first: dict[str, list[tuple[str, list[frozenset[str] | None]]]] = defaultdict(list)
        for role, phrases in table.items():
            for phrase in phrases:
                for slots in _spelt_out(phrase):
                    for word in slots[0] or ("",):
                        self._by_first[word].append((role, slots))
        for rows in self._by_first.values():
            rows.sort(key=lambda row: -len(row[1]))

    def at(self, tokens: Sequence[Token], first: int) -> Cue | None:
        """The longest phrase that starts at a token."""
        word = tokens[first].word if first < len(tokens) else ""
        for key in (word, ""):
            for role, slots in self._by_first.get(key, ()):
                end = first + len(slots)
                may_fit = end <= len(tokens) and _fills(tokens[end - 1], slots[-1])
                if may_fit and all(map(_fills, tokens[first:end], slots)):
                    return Cue(role, first, end)
        return None

    def find(self, tokens: Sequence[Token]) -> list[Cue]:
        """Every phrase, from left to right, that does not lie within the one before it."""
        cues: list[Cue] = []
        for index, token in enumerate(tokens):
            cue = token.word in self._by_first and self.at(tokens, index)
            if cue and (not cues or cue.end > cues[-1].end):
                cues.append(cue)
        return cues


def _fills(token: Token, slot: frozenset[str] | None) -> bool:
    if slot is None:  # a gap does not reach over a magnitude
        return token.kind != "number" or not is_magnitude(token)
    return token.word in slot or (token.kind == "filter" and "<filter>" in slot)


def _spelt_out(phrase: str) -> Iterator[list[frozenset[str] | None]]:
    """A phrase with each length that its gaps can have."""
    choices: list[list[list[frozenset[str] | None]]] = []
    for slot in re.findall(r"\*(?: \*)*|\S+", phrase):
        gaps: list[list[frozenset[str] | None]] = [[None] * n for n in range(slot.count("*") + 1)]
        choices.append(gaps if "*" in slot else [[frozenset(slot.split("|"))]])
    for parts in product(*choices):
        yield [slot for part in parts for slot in part]
