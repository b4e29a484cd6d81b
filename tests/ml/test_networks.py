import importlib
import math
from dataclasses import replace
from itertools import repeat

import numpy as np
import pytest
import torch

from ml.hearing.strokes import FEATURES
from ml.seeing.crops import Crop
from ml.seeing.keypoints import find_joints
from ml.training.export import check_agreement, write
from ml.training.fitting import Plan, fit
from ml.training.folders import CHECKPOINTS
from ml.training.keypoints import recipe as keypoints
from ml.training.keypoints.network import GhostConvolution, GHRNet
from ml.training.strokes import recipe as strokes
from ml.weights.runner import using_weights, weights_file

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


def test_g_hrnet_trains_at_256_pixels_and_resumes(tmp_path, monkeypatch):
    monkeypatch.setattr("ml.training.fitting.SAVE_EVERY_SECONDS", 0)
    torch.manual_seed(0)
    batch = (
        torch.rand(2, 256, 256, 3) * 255,
        torch.rand(2, 21, 3) * 250,
        torch.ones(2, 2),
        torch.ones(2, 2),
    )
    drawn = []

    def batches(rng):
        while True:
            drawn.append(rng.integers(1 << 30))
            if len(drawn) == 5:
                raise KeyboardInterrupt
            yield batch

    def loss_of(network):
        return keypoints.loss(*network(batch[0]), *batch[1:]).item()

    recipe = replace(keypoints.RECIPE, batches=batches, validate=lambda _: {})
    first, resumed = GHRNet(256), GHRNet(256)
    assert first(batch[0])[0].shape == (2, 21, 64, 64)
    before = loss_of(first)
    with pytest.raises(KeyboardInterrupt):
        fit(recipe, first, Plan(steps=6, rate=0.02), run=tmp_path / "run.pt")
    fit(recipe, resumed, Plan(steps=6, rate=0.02), run=tmp_path / "run.pt")
    assert len(np.unique(drawn)) == len(drawn) == 7
    assert loss_of(resumed) < loss_of(first) < before


def test_a_run_ends_and_saves_when_its_time_is_up(tmp_path):
    batch = torch.randn(2, FEATURES, 1, 50), torch.zeros(2, 50)
    recipe = replace(strokes.RECIPE, batches=lambda _: repeat(batch), validate=lambda _: {})
    fit(recipe, recipe.network(), Plan(math.inf, 0.01, seconds=0.2), run=tmp_path / "run.pt")
    assert torch.load(tmp_path / "run.pt")["done"] >= 1


@pytest.mark.slow
def test_tuned_weights_may_have_another_crop_size(tmp_path):
    """Those that schools tuned at 128 pixels, in floating point, are still theirs."""
    network = GHRNet(128)
    # With flat heatmaps, every joint is in the first cell.
    torch.nn.init.zeros_(network.heatmap_head.weight)
    recipe = replace(
        keypoints.RECIPE, is_quantised=False, example_input=lambda: torch.rand(2, 128, 128, 3)
    )
    write(recipe, network, file=tmp_path / "keypoints.onnx")
    crop = Crop(np.array([127.5, 127.5]), 256, np.array([0, -1.0]))
    with using_weights(tmp_path):
        (joints,) = find_joints(np.zeros((300, 300, 3), np.uint8), [crop])
    np.testing.assert_allclose(joints.points[:, :2], 3.5)
