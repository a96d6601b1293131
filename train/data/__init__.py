"""The public catalogues, the labels, and the sample that they make."""
