"""Observatories, and what can be seen from them. Nothing here needs a network."""
