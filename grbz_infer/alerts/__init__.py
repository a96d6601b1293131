"""GCN Circulars, GCN JSON, the Kafka listener and the TOM handler."""
