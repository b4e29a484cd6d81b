"""Trains and exports the networks. Needs torch, and is never imported at run time."""
