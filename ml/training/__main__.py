"""python -m ml.training NETWORK: makes the examples if need be, trains, exports, checks."""

import argparse
import importlib
import logging

import torch

from ml.training.export import export
from ml.training.fitting import Recipe, fit
from ml.training.folders import CHECKPOINTS, EXAMPLES, RUNS
from ml.weights.runner import weights_file


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ml.training", description=__doc__)
    parser.add_argument("network", choices=["notes", "strokes", "detector", "keypoints"])
    parser.add_argument("--steps", type=int, help="0 only exports")
    parser.add_argument("--rate", type=float, default=4e-3, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--from-scratch", action="store_true", help="don't start from the committed checkpoint"
    )
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("ml").setLevel(logging.INFO)
    torch.set_num_threads(options.threads)
    torch.manual_seed(options.seed)

    name = options.network
    recipe: Recipe = importlib.import_module(f"ml.training.{name}.recipe").RECIPE
    network = recipe.network()
    checkpoint = CHECKPOINTS / f"{name}.pt"
    if not options.from_scratch:
        network.load_state_dict(torch.load(checkpoint))
    made = EXAMPLES / f"{name}.made"
    if not made.exists():
        EXAMPLES.mkdir(parents=True, exist_ok=True)
        recipe.make_examples(options.seed)
        made.touch()
    if steps := recipe.steps if options.steps is None else options.steps:
        run = RUNS / f"{name}.pt"
        fit(recipe, network, run=run, steps=steps, rate=options.rate, seed=options.seed)
        torch.save(network.state_dict(), checkpoint)
        run.unlink()
    export(recipe, network, file=weights_file(name))


if __name__ == "__main__":
    main()
