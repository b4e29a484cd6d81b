import importlib

import numpy as np
import pytest
import torch

from ml.training.export import check_agreement
from ml.training.fitting import Recipe, fit
from ml.training.folders import CHECKPOINTS
from ml.training.keypoints import recipe as keypoints
from ml.training.keypoints.network import GhostConvolution, GHRNet
from ml.weights.runner import weights_file

NAMES = ("notes", "strokes", "detector", "keypoints")


@pytest.mark.parametrize("name", NAMES)
def test_the_shipped_weights_are_the_committed_checkpoint(name):
    recipe = importlib.import_module(f"ml.training.{name}.recipe").RECIPE
    network = recipe.network()
    network.load_state_dict(torch.load(CHECKPOINTS / f"{name}.pt"))
    torch.manual_seed(0)
    check_agreement(recipe, network, file=weights_file(name))


def test_the_shipped_weights_are_small():
    assert sum(weights_file(name).stat().st_size for name in NAMES) < 15e6


def test_a_ghost_convolution_has_about_half_the_parameters():
    assert (
        sum(weight.numel() for weight in GhostConvolution(64, 64, 3).parameters()) / (64 * 64 * 9)
        < 0.51
    )


def test_g_hrnet_trains_at_256_pixels_and_resumes(tmp_path):
    torch.manual_seed(0)
    batch = (
        torch.rand(2, 256, 256, 3) * 255,
        torch.rand(2, 21, 3) * 250,
        torch.ones(2, 2),
        torch.ones(2, 2),
    )
    drawn = []

    def draw(rng):
        drawn.append(rng.integers(1 << 30))
        return batch

    def loss_of(network):
        return keypoints.loss(*network(batch[0]), *batch[1:]).item()

    recipe = Recipe(**vars(keypoints.RECIPE) | {"batches": lambda: draw, "validate": lambda _: {}})
    first, resumed = GHRNet(256), GHRNet(256)
    assert first(batch[0])[0].shape == (2, 21, 64, 64)
    before = loss_of(first)
    fit(recipe, first, run=tmp_path / "run.pt", steps=4, rate=0.02, seed=0)
    fit(recipe, resumed, run=tmp_path / "run.pt", steps=6, rate=0.02, seed=0)
    assert len(np.unique(drawn)) == len(drawn) == 6
    assert loss_of(resumed) < loss_of(first) < before
