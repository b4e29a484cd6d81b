"""Where training reads and writes."""

import os
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
DATA = Path(os.environ.get("TOCCATA_DATA", REPOSITORY.parent / "shared"))
TRAINING_DATA = DATA / "train"
PACK = REPOSITORY / ".cache" / "pack"
RENDERS = REPOSITORY / ".cache" / "renders"
SAMPLE_CLIPS = REPOSITORY / "apps" / "demo" / "clips"
RUNS = REPOSITORY / ".cache" / "runs"
CHECKPOINTS = Path(__file__).parent / "checkpoints"
