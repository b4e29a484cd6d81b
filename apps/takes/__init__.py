"""Pupils' recordings."""
