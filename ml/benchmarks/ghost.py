"""G-HRNet beside the same network with plain convolutions."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from torch import nn

from ml.benchmarks.running import Row
from ml.training.export import write
from ml.training.keypoints.network import GhostConvolution, GHRNet
from ml.training.keypoints.recipe import RECIPE
from ml.training.layers import convolution
from ml.weights.runner import Network

RUNS = 100


def measure() -> Iterator[Row]:
    networks = GHRNet(), _plain(GHRNet())
    sizes = [f"{sum(weight.numel() for weight in network.parameters()):,}" for network in networks]
    yield Row("G-HRNet's parameters; the peer has plain convolutions", sizes[0], sizes[1])
    yield Row(
        "  CPU milliseconds for two hands", _milliseconds(networks[0]), _milliseconds(networks[1])
    )


def _plain(network: nn.Module) -> nn.Module:
    for name, module in list(network.named_modules()):
        if isinstance(module, GhostConvolution):
            half = next(part for part in module.modules() if isinstance(part, nn.Conv2d))
            network.set_submodule(
                name, convolution(half.in_channels, 2 * half.out_channels, half.kernel_size[0])
            )
    return network


def _milliseconds(network: nn.Module) -> float:
    with TemporaryDirectory() as folder:
        file = Path(folder) / "network.onnx"
        # Only the speed matters, so any pictures will do to calibrate it.
        write(
            replace(RECIPE, batches=lambda rng: iter([(RECIPE.example_input(),)])),
            network,
            file=file,
        )
        run, crops = Network(file), RECIPE.example_input().numpy()
    run(crops)
    start = time.process_time()
    for _ in range(RUNS):
        run(crops)
    return (time.process_time() - start) / RUNS * 1000
