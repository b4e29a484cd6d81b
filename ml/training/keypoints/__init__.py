"""G-HRNet, which finds a hand's joints."""
