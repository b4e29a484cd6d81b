"""Accuracy and CPU on real recordings, beside the open peers."""
