"""MediaPipe Hands and basic-pitch, in an environment of their own. Never part of the product."""
