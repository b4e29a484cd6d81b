"""Reads each key's harmonics in the FFT, and says when it is struck, held and how hard.

Features are (batch, width, KEYS, frames): a key's frames lie together, so keys are quick to gather.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.hearing.rolls import ROLLS
from ml.hearing.spectrum import BINS, BINS_PER_SEMITONE, KEYS, WINDOWS
from ml.training.layers import activated

HARMONICS = (0.5, 1, 2, 3, 4, 5, 6, 8)
# Keys that share a strong partial with this one, or blur into it.
RELATED_KEYS = (-36, -31, -28, -24, -19, -12, -7, -5, -2, -1, 1, 2, 7, 12, 19)
WIDTH = 64
MESSAGE_WIDTH = 8
# (spacing, frames of look-ahead) of each convolution along time, after the first.
TIME_STEPS = ((1, 1), (2, 2), (4, 0), (8, 0), (1, 1))


class Harmonics(nn.Module):
    """For each key, the bins around each of its harmonics."""

    def __init__(self) -> None:
        super().__init__()
        steps = torch.tensor([round(12 * (1 + math.log2(multiple))) for multiple in HARMONICS])
        semitones = (torch.arange(KEYS)[:, None] + steps).clamp(max=BINS // BINS_PER_SEMITONE)
        self.places = nn.Buffer(semitones.flatten(), persistent=False)

    def forward(self, decibels: Tensor) -> Tensor:
        """From (batch, windows, frames, BINS)."""
        levels = functional.pad((decibels + 110) / 30, (0, BINS_PER_SEMITONE)) - 1.5
        semitones = levels.unflatten(3, (-1, BINS_PER_SEMITONE)).permute(0, 3, 2, 1, 4).flatten(3)
        chosen = semitones.index_select(1, self.places).unflatten(1, (KEYS, -1))
        return chosen.transpose(2, 3).flatten(3).permute(0, 3, 1, 2)


class AlongTime(nn.Module):
    """Reads only the past, so it looks ahead by answering late."""

    def __init__(self, inputs: int, spacing: int, look_ahead: int) -> None:
        super().__init__()
        self.memory_shape = (KEYS, 2 * spacing, inputs)
        self.answered = slice(2 * spacing - look_ahead, -look_ahead or None)
        self.mix = nn.Conv2d(inputs, WIDTH, (1, 3), dilation=(1, spacing), bias=False)
        self.norm = nn.BatchNorm2d(WIDTH)

    def forward(self, features: Tensor, past: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The answers, the features of the frames that they are for, and the next call's past."""
        joined = torch.cat([past.to(features.dtype), features.permute(0, 2, 3, 1)], dim=2)
        answers = self.norm(self.mix(joined.permute(0, 3, 1, 2)))
        answered = joined[:, :, self.answered].permute(0, 3, 1, 2)
        return answers, answered, joined[:, :, -past.shape[2] :]


class AcrossKeys(nn.Module):
    """Each key hears from its related keys, and from the keyboard as a whole."""

    def __init__(self) -> None:
        super().__init__()
        related = torch.arange(KEYS)[:, None] + torch.tensor(RELATED_KEYS)
        # After the keys come a row for the whole keyboard, and a silent one for beyond its ends.
        related = related.where((related >= 0) & (related < KEYS), KEYS + 1)
        places = functional.pad(related, (0, 1), value=KEYS)
        self.places = nn.Buffer(places.flatten(), persistent=False)
        self.say = activated(WIDTH, MESSAGE_WIDTH)
        each_key = (places.shape[1], 1)
        self.hear = nn.Conv2d(MESSAGE_WIDTH, WIDTH, each_key, stride=each_key, bias=False)
        self.norm = nn.BatchNorm2d(WIDTH)

    def forward(self, features: Tensor) -> Tensor:
        said = self.say(features).permute(0, 2, 3, 1)
        whole = functional.pad(said.mean(dim=1, keepdim=True), (0, 0, 0, 0, 0, 1))
        heard = torch.cat([said, whole], dim=1).index_select(1, self.places)
        return self.norm(self.hear(heard.permute(0, 3, 1, 2)))


class NotesNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.harmonics = Harmonics()
        self.stem = AlongTime(len(WINDOWS) * len(HARMONICS) * BINS_PER_SEMITONE, 1, 1)
        self.register = nn.Parameter(torch.zeros(WIDTH, KEYS, 1))
        self.blocks = nn.ModuleList()
        for index, step in enumerate(TIME_STEPS):
            self.blocks.append(AlongTime(WIDTH, *step))
            if index in (0, 2, 3):
                self.blocks.append(AcrossKeys())
        self.head = nn.Linear(WIDTH, len(ROLLS))
        self.head.bias.data = torch.tensor([-5.0, -3.0, 0.5, -5.0, 0.5])

    def no_memory(self, batch: int) -> list[Tensor]:
        layers = [self.stem, *(block for block in self.blocks if isinstance(block, AlongTime))]
        return [self.register.new_zeros(batch, *layer.memory_shape) for layer in layers]

    def forward(self, decibels: Tensor, memory: list[Tensor] | None = None) -> tuple[Tensor, ...]:
        """(batch, ROLLS, frames, KEYS), which lag; then the next memory, if it was given one."""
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
        rolls = self.head(features.permute(0, 2, 3, 1)).permute(0, 3, 2, 1)
        return rolls, *(kept if memory else [])
