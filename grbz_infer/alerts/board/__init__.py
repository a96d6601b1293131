"""The observer's page: one self-contained file, with a card for each live burst."""
