"""Trains and exports the networks. Needs torch, and is never imported at run time."""

import os

# The export loads ONNX Runtime before the runner does.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
