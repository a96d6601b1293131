"""The terms of evidence. Scoring, the `evidence` column and `--explain` run over this one list."""

from grbz_infer.inference.terms import afterglow, host, limits

TERMS = (afterglow.TERM, host.TERM, limits.TERM)
"""In the order of multiplying. The limits come last, as they narrow the grid."""
CLUES = tuple(clue for term in TERMS for clue in term.clues)
TERM_FIELDS = frozenset(field for term in TERMS for field in term.fields)
