"""The DNN + forest stack: its declarations, its fit and its validation."""
