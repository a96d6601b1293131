"""`python -m train`. Only this package imports `export`."""
