"""From frames to tracked hands."""
