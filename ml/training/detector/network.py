"""A small YOLOv3: a Darknet backbone, and three anchors at each of three scales."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.training.layers import Stem, activated

STRIDES = (8, 16, 32)
# Widths and heights in pixels, from `examples.clustered_anchors`.
ANCHORS = (
    ((19, 17), (35, 22), (26, 41)),
    ((55, 33), (44, 62), (80, 49)),
    ((63, 90), (110, 77), (106, 127)),
)
# The box; logits for a hand, a left one, a right one and a wrong shape; where the fingers point.
FIELDS = (4, 4, 2)


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.path = nn.Sequential(activated(width, width // 2), activated(width // 2, width, 3))

    def forward(self, features: Tensor) -> Tensor:
        return features + self.path(features)


def _stage(inputs: int, outputs: int, residuals: int) -> nn.Sequential:
    return nn.Sequential(
        activated(inputs, outputs, 3, stride=2), *(Residual(outputs) for _ in range(residuals))
    )


class Scale(nn.Module):
    def __init__(self, inputs: int, width: int, level: int) -> None:
        super().__init__()
        self.stride = STRIDES[level]
        self.anchors = nn.Buffer(
            torch.tensor(ANCHORS[level], dtype=torch.float32), persistent=False
        )
        self.merge = activated(inputs, width)
        self.mix = activated(width, width, 3)
        self.head = nn.Linear(width, sum(FIELDS) * len(self.anchors))
        self.head.weight.data *= 0.2
        self.head.bias.data.view(-1, len(self.anchors))[FIELDS[0]] = -5

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """The features to pass up, and (pictures, fields, anchors x cells)."""
        features = self.mix(self.merge(features))
        raw = self.head(features.permute(0, 2, 3, 1)).float().flatten(1, 2).transpose(1, 2)
        raw = raw.unflatten(1, (-1, len(self.anchors)))
        rows, columns = (torch.arange(size, device=raw.device) for size in features.shape[2:])
        cells = torch.stack(torch.meshgrid(columns, rows, indexing="xy")).reshape(2, 1, -1)
        centres = (cells - 0.5 + 2 * raw[:, :2].sigmoid()) * self.stride
        halves = self.anchors.T[..., None] / 2 * raw[:, 2:4].clamp(max=3).exp()
        fields = torch.cat([centres - halves, centres + halves, raw[:, 4:]], dim=1)
        return features, fields.flatten(2)


class YOLOv3(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = Stem(32)
        self.stages = nn.ModuleList([_stage(32, 64, 1), _stage(64, 96, 2), _stage(96, 160, 2)])
        self.scales = nn.ModuleList(
            [Scale(64 + 64, 32, 0), Scale(96 + 96, 64, 1), Scale(160, 96, 2)]
        )

    def forward(self, pictures: Tensor) -> tuple[Tensor, ...]:
        """(pictures, height, width, RGB) to every anchor's box, logits and direction."""
        levels = [self.stem(pictures)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        features, found = self.scales[2](levels[3])
        for level in (1, 0):
            finer = levels[level + 1]
            coarser = functional.interpolate(features, size=finer.shape[2:])
            features, more = self.scales[level](torch.cat([finer, coarser], dim=1))
            found = torch.cat([more, found], dim=2)
        return tuple(part.transpose(1, 2) for part in found.split(FIELDS, dim=1))
