"""Messages: what each says, what it takes back, and how many make a burst."""
