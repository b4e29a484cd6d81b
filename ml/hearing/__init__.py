"""From samples to notes."""
