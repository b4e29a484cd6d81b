"""Teachers' marks and comments."""
