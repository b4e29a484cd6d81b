"""Schools, classes and who is in them."""
