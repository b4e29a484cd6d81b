"""The jobs that look and listen, and their results."""
