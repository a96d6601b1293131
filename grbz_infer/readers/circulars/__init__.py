"""Reading burst fields out of the prose of GCN Circulars."""
