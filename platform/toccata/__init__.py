"""Settings, addresses and the `toccata` command: wiring only."""
