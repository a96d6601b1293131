"""The publishers' own tables, a module for each."""
