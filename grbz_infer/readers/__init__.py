"""Anything in, measurements out. Only this package decides what a file or a message is."""
