"""Which image to take next: what each filter should show, and what that would say of z."""
