"""Renders the clips that the demo and the tests use."""
