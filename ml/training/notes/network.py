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


def _gathered(rows: Tensor, places: Tensor) -> Tensor:
    """(batch, frames, rows, width) and each key's rows, to (batch, features, frames, KEYS)."""
    chosen = rows.index_select(2, places.flatten())
    return chosen.reshape(*rows.shape[:2], KEYS, -1).permute(0, 3, 1, 2)


class Harmonics(nn.Module):
    """For each key, the bins around each of its harmonics."""

    def __init__(self) -> None:
        super().__init__()
        steps = torch.tensor([round(12 * (1 + math.log2(multiple))) for multiple in HARMONICS])
        semitones = (torch.arange(KEYS)[:, None] + steps).clamp(max=BINS // BINS_PER_SEMITONE)
        self.places = nn.Buffer(semitones, persistent=False)

    def forward(self, decibels: Tensor) -> Tensor:
        """(batch, windows, frames, BINS) to (batch, features, frames, KEYS)."""
        levels = functional.pad((decibels + 110) / 30, (0, BINS_PER_SEMITONE)) - 1.5
        semitones = levels.unflatten(3, (-1, BINS_PER_SEMITONE)).permute(0, 2, 3, 1, 4)
        return _gathered(semitones.flatten(3), self.places)


class AlongTime(nn.Module):
    """Reads only the past, so it looks ahead by answering late."""

    def __init__(self, inputs: int, spacing: int, look_ahead: int) -> None:
        super().__init__()
        self.memory_shape = (2 * spacing, KEYS, inputs)
        self.answered = slice(2 * spacing - look_ahead, -look_ahead or None)
        self.mix = nn.Conv2d(inputs, WIDTH, (3, 1), dilation=(spacing, 1), bias=False)
        self.norm = nn.BatchNorm2d(WIDTH)

    def forward(self, features: Tensor, past: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The answers, the features of the frames that they are for, and the next call's past."""
        joined = torch.cat([past.to(features.dtype), features.permute(0, 2, 3, 1)], dim=1)
        answers = self.norm(self.mix(joined.permute(0, 3, 1, 2)))
        return answers, joined[:, self.answered].permute(0, 3, 1, 2), joined[:, -past.shape[1] :]


class AcrossKeys(nn.Module):
    """Each key hears from its related keys, and from the keyboard as a whole."""

    def __init__(self) -> None:
        super().__init__()
        self.say = convolution(WIDTH, MESSAGE_WIDTH)
        self.hear = convolution(MESSAGE_WIDTH * (len(RELATED_KEYS) + 1), WIDTH)
        related = torch.arange(KEYS)[:, None] + torch.tensor(RELATED_KEYS)
        # After the keys come a row for the whole keyboard, and a silent one for beyond its ends.
        related = related.where((related >= 0) & (related < KEYS), KEYS + 1)
        self.places = nn.Buffer(functional.pad(related, (0, 1), value=KEYS), persistent=False)

    def forward(self, features: Tensor) -> Tensor:
        said = self.say(features).relu().permute(0, 2, 3, 1)
        whole = functional.pad(said.mean(dim=2, keepdim=True), (0, 0, 0, 1))
        return self.hear(_gathered(torch.cat([said, whole], dim=2), self.places))


class NotesNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.harmonics = Harmonics()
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

    def no_memory(self, batch: int) -> list[Tensor]:
        layers = [layer for layer in self.modules() if isinstance(layer, AlongTime)]
        return [self.register.new_zeros(batch, *layer.memory_shape) for layer in layers]

    def forward(self, decibels: Tensor, memory: list[Tensor] | None = None) -> tuple[Tensor, ...]:
        """(batch, ROLLS, frames, KEYS), which lag by DELAY; then the next memory, if given one."""
        pasts = iter(memory or self.no_memory(len(decibels)))
        features, _, *kept = self.stem(self.harmonics(decibels), next(pasts))
        features = (features + self.register.to(features.dtype)).relu()
        for block in self.blocks:
            if isinstance(block, AlongTime):
                change, features, past = block(features, next(pasts))
                kept.append(past)
            else:
                change = block(features)
            features = (features + change).relu()
        return self.head(features), *(kept if memory else [])
