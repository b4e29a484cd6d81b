"""Reads each key's harmonics in the FFT, and says when it is struck, held and how hard."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.hearing.spectrum import BINS, BINS_PER_SEMITONE, KEYS, WINDOWS
from ml.training.layers import convolution

HARMONICS = (0.5, 1, 2, 3, 4, 5, 6, 8)
# Keys that share a strong partial with this one, or blur into it.
RELATED_KEYS = (-36, -31, -28, -24, -19, -12, -7, -5, -2, -1, 1, 2, 7, 12, 19)
WIDTH = 64
MESSAGE_WIDTH = 8
# (spacing, frames of look-ahead) of each convolution along time, after the first.
TIME_STEPS = ((1, 1), (2, 2), (4, 0), (8, 0), (1, 1))


def stack_harmonics(decibels: Tensor) -> Tensor:
    """(batch, windows, frames, BINS) to (batch, features, frames, KEYS)."""
    span = KEYS * BINS_PER_SEMITONE
    starts = [round(12 * BINS_PER_SEMITONE * (1 + math.log2(multiple))) for multiple in HARMONICS]
    levels = functional.pad((decibels + 110) / 30, (0, starts[-1] + span - BINS)) - 1.5
    per_key = [
        levels[:, window, :, start : start + span].unflatten(2, (KEYS, BINS_PER_SEMITONE))
        for window in range(len(WINDOWS))
        for start in starts
    ]
    return torch.cat(per_key, dim=3).permute(0, 3, 1, 2)


class AlongTime(nn.Module):
    def __init__(self, inputs: int, spacing: int, look_ahead: int) -> None:
        super().__init__()
        self.padding = (0, 0, 2 * spacing - look_ahead, look_ahead)
        self.mix = nn.Conv2d(inputs, WIDTH, (3, 1), dilation=(spacing, 1), bias=False)
        self.norm = nn.BatchNorm2d(WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        return self.norm(self.mix(functional.pad(features, self.padding)))


class AcrossKeys(nn.Module):
    """Each key hears from its related keys, and from the keyboard as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.say = convolution(WIDTH, MESSAGE_WIDTH)
        self.hear = convolution(MESSAGE_WIDTH * (len(RELATED_KEYS) + 1), WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        said = self.say(features).relu().permute(0, 2, 3, 1)
        below, above = -min(RELATED_KEYS), max(RELATED_KEYS)
        padded = functional.pad(said, (0, 0, below, above))
        heard = [padded[:, :, below + step : below + step + KEYS] for step in RELATED_KEYS]
        heard.append(said.mean(dim=2, keepdim=True).expand_as(said))
        return self.hear(torch.cat(heard, dim=3).permute(0, 3, 1, 2))


class NotesNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = AlongTime(len(WINDOWS) * len(HARMONICS) * BINS_PER_SEMITONE, 1, 1)
        self.register = nn.Parameter(torch.zeros(WIDTH, 1, KEYS))
        self.blocks = nn.ModuleList()
        for index, step in enumerate(TIME_STEPS):
            self.blocks.append(AlongTime(WIDTH, *step))
            if index in (0, 2, 3):
                self.blocks.append(AcrossKeys())
        self.head = nn.Conv2d(WIDTH, 3, 1)
        assert self.head.bias is not None
        self.head.bias.data = torch.tensor([-5.0, -3.0, 0.5])

    def forward(self, decibels: Tensor) -> tuple[Tensor, ...]:
        """Onset logits, sounding logits and velocity / 127, each (batch, frames, KEYS)."""
        features = self.stem(stack_harmonics(decibels))
        features = (features + self.register.to(features.dtype)).relu()
        for block in self.blocks:
            features = block(features).add_(features).relu_()
        return self.head(features).unbind(1)
