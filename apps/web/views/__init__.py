"""Pages. Each parses, calls a service and renders."""
