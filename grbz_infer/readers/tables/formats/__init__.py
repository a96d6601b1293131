"""File formats: bytes -> `RawTable`."""
