"""Building, fitting and validating the afterglow likelihood."""
