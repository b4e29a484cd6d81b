"""python -m ml.training NETWORK: trains, on a GPU if there is one; exports; checks."""

import argparse
import importlib
import logging
import math
import os

import torch

from ml.training import pack
from ml.training.fitting import Plan, fit
from ml.training.folders import CHECKPOINTS, RUNS
from ml.training.recipes import Recipe
from ml.weights.runner import weights_file


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ml.training", description=__doc__)
    parser.add_argument("network", choices=["notes", "strokes", "detector", "keypoints"])
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int, help="0 only exports")
    length.add_argument("--minutes", type=float, default=math.inf, help="trains for this long")
    parser.add_argument("--rate", type=float, default=3e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--workers", type=int, default=os.cpu_count(), help="that make examples for a GPU"
    )
    parser.add_argument(
        "--from-scratch", action="store_true", help="don't start from the committed checkpoint"
    )
    parser.add_argument("--no-export", action="store_true", help="only writes the checkpoint")
    options = parser.parse_args()
    name = options.network
    logging.basicConfig(format=f"%(asctime)s {name} %(message)s")
    logging.getLogger("ml").setLevel(logging.INFO)
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)

    # These two need libraries that a machine which only trains may lack.
    if not pack.is_made():
        importlib.import_module("ml.training.packing").main()
    recipe: Recipe = importlib.import_module(f"ml.training.{name}.recipe").RECIPE
    network = recipe.network()
    checkpoint = CHECKPOINTS / f"{name}.pt"
    if not options.from_scratch:
        network.load_state_dict(torch.load(checkpoint))
    if options.steps != 0:
        plan = Plan(
            steps=options.steps or (recipe.steps if math.isinf(options.minutes) else math.inf),
            rate=options.rate,
            seed=options.seed,
            seconds=60 * options.minutes,
            workers=options.workers if torch.cuda.is_available() else 0,
        )
        fit(recipe, network, plan, run=(run := RUNS / f"{name}.pt"))
        torch.save(network.state_dict(), checkpoint)
        run.unlink()
    if not options.no_export:
        importlib.import_module("ml.training.export").export(
            recipe, network, file=weights_file(name)
        )


if __name__ == "__main__":
    main()
