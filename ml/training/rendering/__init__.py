"""Draws posed hands at a keyboard, with exact joints."""
