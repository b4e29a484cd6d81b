"""History, gradebooks, and the figures of classes and schools."""
