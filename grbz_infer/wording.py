"""Phrases that the terminal summary and the report share."""

from collections.abc import Mapping


def counted(counts: Mapping[str, int]) -> str:
    """Counts in words."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


def describe_columns(used: Mapping[str, list[str]]) -> str:
    """Which columns were read, and as what."""
    described = [
        f"{field} = {' / '.join(headers)}" if headers != [field] else field
        for field, headers in used.items()
        if not field.endswith("_err")
    ]
    errors = [field.removesuffix("_err") for field in used if field.endswith("_err")]
    return ", ".join(described) + (f"; errors of {', '.join(errors)}" if errors else "")
