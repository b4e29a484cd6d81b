"""Building blocks that the networks share."""

from torch import Tensor, nn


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


def standardised(pictures: Tensor) -> Tensor:
    """(n, height, width, RGB) from 0 to 255, to channels first with the exposure evened out."""
    centred = pictures - pictures.mean(dim=(1, 2, 3), keepdim=True)
    return (centred / (centred.abs().mean(dim=(1, 2, 3), keepdim=True) + 4)).permute(0, 3, 1, 2)
