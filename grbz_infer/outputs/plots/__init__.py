"""Figures for print: labelled with units, and readable in greyscale. Needs the `plot` extra."""

from grbz_infer.errors import import_extra

import_extra("matplotlib", "plot", "plotting")
