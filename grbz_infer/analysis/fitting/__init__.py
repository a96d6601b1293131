"""A photometric redshift for a paper: one afterglow's own magnitudes, on the model of scoring."""
