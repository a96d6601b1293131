"""What circulars say of the optical and infrared afterglow."""
