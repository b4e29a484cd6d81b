"""Pieces, their references, and assignments."""
