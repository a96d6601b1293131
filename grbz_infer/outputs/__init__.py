"""Columns -> files."""
