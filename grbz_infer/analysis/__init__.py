"""What follows from scored bursts: energetics, correlations and comparisons."""
