"""Building, fitting and validating the afterglow likelihood."""

from train.afterglow.sources import AFTERGLOW_SOURCES
from train.data.sources import SOURCES

SOURCES.update(AFTERGLOW_SOURCES)
