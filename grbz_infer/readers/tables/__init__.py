"""Formats, headers, cells and units."""
