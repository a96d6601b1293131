"""Tables of photometry. Every column and row is used, named in a note, or stops the run."""
