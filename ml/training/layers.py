"""Building blocks that the networks share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Four pixels in a row are taken as one, since the runtime is slow on three channels.
JOINED = 4


def convolution(
    inputs: int, outputs: int, kernel: int = 1, *, stride: int = 1, groups: int = 1
) -> nn.Sequential:
    """A convolution with batch norm, which the export folds into it."""
    padding = (kernel - stride + 1) // 2
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def activated(inputs: int, outputs: int, kernel: int = 1, *, stride: int = 1) -> nn.Sequential:
    return convolution(inputs, outputs, kernel, stride=stride).append(nn.ReLU(inplace=True))


class Stem(nn.Module):
    """Evens out the exposure of (n, height, width, RGB) from 0 to 255, and shrinks it 4-fold."""

    WIDTH = 16

    def __init__(self, outputs: int) -> None:
        super().__init__()
        # It answers for two pixels at once.
        self.halve = nn.Conv2d(3 * JOINED, 2 * self.WIDTH, (4, 3), (2, 1), 1, bias=False)
        self.norm = nn.BatchNorm2d(2 * self.WIDTH)
        self.halve_again = activated(self.WIDTH, outputs, 3, stride=2)

    def forward(self, pictures: Tensor) -> Tensor:
        rows = pictures.flatten(2)
        some = rows[:, 2::4]
        mean = some.mean(dim=(1, 2), keepdim=True)
        spread = (some - mean).abs().mean(dim=(1, 2), keepdim=True) + 4
        # A lamp in a dark room would otherwise take up all of the 8 bits.
        evened = ((rows - mean) * (1 / spread)).clamp(-4, 6).unflatten(2, (-1, 3 * JOINED))
        pairs = self.norm(self.halve(evened.permute(0, 3, 1, 2))).relu().permute(0, 2, 3, 1)
        halved = pairs.reshape(*pairs.shape[:2], -1, self.WIDTH)
        return self.halve_again(halved.permute(0, 3, 1, 2))


def shrunk(features: Tensor, factor: int) -> Tensor:
    """By averaging. In 8 bits, the runtime convolves far faster than it pools."""
    if not torch.onnx.is_in_onnx_export():
        return functional.avg_pool2d(features, factor)
    width = features.shape[1]
    shares = torch.tensor([[[[factor**-2] * factor] * factor]] * width)
    return functional.conv2d(features, shares, stride=factor, groups=width)


def enlarged(features: Tensor, factor: int) -> Tensor:
    """Of maps with a fixed size. In 8 bits, the runtime gathers far faster than it resizes."""
    if not torch.onnx.is_in_onnx_export():
        return functional.interpolate(features, scale_factor=factor)
    width, side = features.shape[1:3]
    lines = [line // factor for line in range(side * factor)]
    cells = torch.tensor([row * side + column for row in lines for column in lines])
    gathered = features.permute(0, 2, 3, 1).flatten(1, 2).index_select(1, cells)
    return gathered.reshape(-1, len(lines), len(lines), width).permute(0, 3, 1, 2)
