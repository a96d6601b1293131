"""GCN's notices: VOEvents, and JSON in GCN's schema."""
