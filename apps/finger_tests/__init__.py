"""Dexterity, span, and whether a piece fits a hand."""
