"""A small chart in inline SVG. Its colours and fonts are the page's."""

from collections.abc import Mapping
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from grbz_infer.arrays import Each

_WIDTH, _HEIGHT = 260, 150
LEFT, RIGHT, TOP, BOTTOM = 26.0, _WIDTH - 8.0, 7.0, _HEIGHT - 19.0
"""The edges of the plotted area."""
LETTER = 6.0
"""The width of one."""


class Chart:
    """Linear axes, from the values at the left and the right, and at the bottom and the top."""

    def __init__(self, across: tuple[float, float], up: tuple[float, float]) -> None:
        self._across, self._up = across, up
        self._parts: list[str] = []

    def x(self, value: ArrayLike) -> Each:
        """A value's place in the picture; at the edge if it lies beyond."""
        return _scaled(value, self._across, LEFT, RIGHT)

    def y(self, value: ArrayLike) -> Each:
        """The same, upwards."""
        return _scaled(value, self._up, BOTTOM, TOP)

    def path(self, commands: str, kind: str, style: str = "", title: str = "") -> None:
        """A shape, in the picture's units."""
        styled = f' style="{style}"' if style else ""
        titled = f"<title>{escape(title)}</title>" if title else ""
        self._parts.append(f'<path class="{kind}" d="{commands}"{styled}>{titled}</path>')

    def text(self, x: float, y: float, text: str, kind: str = "") -> None:
        """Centred on a place in the picture."""
        self._parts.append(f'<text class="{kind}" x="{x:.1f}" y="{y:.1f}">{escape(text)}</text>')

    def curve(self, across: ArrayLike, up: ArrayLike, kind: str, *, fills: bool = False) -> None:
        """A line through some values, or the area under it."""
        xs, ys = self.x(across), self.y(up)
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        self.path(f"M{line}" + f"V{BOTTOM}H{xs[0]:.1f}Z" * fills, kind)

    def band(self, start: float, end: float, kind: str) -> None:
        """The whole height, between two values."""
        self.path(
            f"M{self.x(start):.1f},{TOP}H{self.x(end):.1f}V{BOTTOM}H{self.x(start):.1f}Z", kind
        )

    def marker(self, value: float, label: str, kind: str) -> None:
        """An upright line, with its label on the side that has room."""
        x = float(self.x(value))
        self.path(f"M{x:.1f},{TOP}V{BOTTOM}", kind)
        is_right = x > 0.6 * _WIDTH
        self.text(x + (-4 if is_right else 4), TOP + 7, label, "end" if is_right else "start")

    def axes(self, across: Mapping[float, str], up: Mapping[float, str]) -> None:
        """A grid, with those of the labels that are in range and have room."""
        taken = 0.0
        for value, label in across.items():
            half = LETTER * len(label) / 2
            x = min(self.x(value), _WIDTH - half)
            if min(self._across) <= value <= max(self._across) and x - half > taken:
                self.path(f"M{self.x(value):.1f},{TOP}V{BOTTOM}", "grid")
                self.text(x, BOTTOM + 11, label)
                taken = x + half + 3
        for value, label in up.items():
            if min(self._up) <= value <= max(self._up):
                self.path(f"M{LEFT},{self.y(value):.1f}H{RIGHT}", "grid")
                self.text(LEFT - 4, self.y(value), label, "end")
        self.path(f"M{LEFT},{BOTTOM}H{RIGHT}", "axis")

    def figure(self, caption: str, key: Mapping[str, str] = {}) -> str:
        """The finished chart, above a key of names and their styles."""
        names = " ".join(f'<i style="{style}">{escape(name)}</i>' for name, style in key.items())
        return (
            f'<figure><figcaption>{escape(caption)}</figcaption><svg role="img" '
            f'aria-label="{escape(caption)}" viewBox="0 0 {_WIDTH} {_HEIGHT}">'
            f"{''.join(self._parts)}</svg>{names}</figure>"
        )


def _scaled(value: ArrayLike, ends: tuple[float, float], start: float, end: float) -> Each:
    share = (np.asarray(value, float) - ends[0]) / (ends[1] - ends[0])
    return start + (end - start) * np.clip(share, 0, 1)
