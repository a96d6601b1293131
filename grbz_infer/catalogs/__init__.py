"""File or table -> columns -> bursts."""

from grbz_infer.catalogs.catalog import Catalog, read_catalog

__all__ = ["Catalog", "read_catalog"]
