"""File formats: bytes -> `RawTable`."""

from grbz_infer.catalogs.formats.detect import read_file

__all__ = ["read_file"]
