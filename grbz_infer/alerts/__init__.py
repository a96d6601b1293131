"""The live services: the tracker, the Kafka listener and the TOM handler."""
