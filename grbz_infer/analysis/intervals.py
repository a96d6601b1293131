"""Estimates with 68% bands, from many imputed catalogues."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from grbz_infer.arrays import Each, Floats
from grbz_infer.results import json_number


class Estimate(NamedTuple):
    """A number or an array, and its 68% band. NaN where the sample cannot support one."""

    value: Each
    lo68: Each
    hi68: Each

    @staticmethod
    def of(replicates: Floats, is_supported: Each = True) -> "Estimate":
        """From a statistic of each imputed catalogue, with its bursts resampled.

        Their spread is the sum that Rubin's rules take: that within and that between catalogues.
        """
        levels = np.quantile(replicates, [0.5, 0.16, 0.84], axis=0)
        return Estimate(*np.where(is_supported, levels, np.nan))

    @staticmethod
    def of_shares(shares: Floats, bursts: int) -> "Estimate":
        """From (catalogues, bins) shares: Wilson's interval, with the variance of Rubin's rules."""
        share = shares.mean(axis=0)
        between = shares.var(axis=0) * (1 + 2 / len(shares))
        inverse_n = 1 / bursts + between / np.maximum(share * (1 - share), 1e-12)
        centre = (share + inverse_n / 2) / (1 + inverse_n)
        half = np.sqrt(share * (1 - share) * inverse_n + inverse_n**2 / 4) / (1 + inverse_n)
        return Estimate(share, (centre - half).clip(0, share), (centre + half).clip(share, 1))

    def holding(self, others: list[Each]) -> "Estimate":
        """With the band stretched to hold other estimates, where they are not NaN."""
        low, high = reduce(np.fmin, others, self.lo68), reduce(np.fmax, others, self.hi68)
        return Estimate(self.value, *np.where(np.isnan(self.value), np.nan, [low, high]))

    def to_dict(self, name: str) -> dict[str, Any]:
        """`name`, `name_lo68` and `name_hi68`, ready for `json.dumps`."""
        return {
            name + suffix: json_numbers(values)
            for suffix, values in zip(("", "_lo68", "_hi68"), self, strict=True)
        }


def json_numbers(values: Each) -> Any:
    """A number or an array for JSON, with null for NaN."""
    return [json_number(v) for v in values] if np.ndim(values) else json_number(values)
