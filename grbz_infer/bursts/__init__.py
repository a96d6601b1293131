"""What is known of bursts: fields, measurements, conversions, checks and identity."""
