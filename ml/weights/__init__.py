"""The shipped networks and their runner."""
