"""The notes network and the synthetic recordings that teach it."""
