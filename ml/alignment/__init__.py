"""Which moment of a take is which moment of its reference."""
