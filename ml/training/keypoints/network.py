"""G-HRNet: a high-resolution network built of Ghost convolutions and DFC attention."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from ml.seeing.crops import CROP_SIZE, HEATMAP_STRIDE
from ml.seeing.skeleton import JOINTS
from ml.training.layers import activated, convolution, standardised

WIDTHS = (32, 64, 128)
# For each stage, its rounds; for each round, the G-Blocks on each branch before they are fused.
STAGES = (((1,),), ((0, 1),), ((0, 1, 2), (0, 1, 1)))
LAYOUT_SIDE, LAYOUT_WIDTH, POSE_WIDTH = 8, 16, 128


def _with_dense_gradient(features: Tensor) -> Tensor:
    """The backward passes of batch norm and pooling are several times slower on any other."""
    if torch.is_autocast_enabled("cpu"):
        features.register_hook(lambda grad: grad.contiguous(memory_format=torch.channels_last))
    return features


class GhostConvolution(nn.Module):
    """An ordinary convolution makes half of the maps; depthwise filters make the rest from them."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 1, *, norm: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.ordinary: nn.Module = nn.Conv2d(inputs, half, kernel, padding="same", bias=False)
        self.cheap: nn.Module = nn.Conv2d(half, half, 3, padding=1, groups=half, bias=False)
        if norm:
            self.ordinary = convolution(inputs, half, kernel)
            self.cheap = convolution(half, half, 3, groups=half)

    def forward(self, features: Tensor) -> Tensor:
        made = self.ordinary(features)
        return torch.cat([made, _with_dense_gradient(self.cheap(made))], dim=1)


class DFCAttention(nn.Module):
    """A gate from a fully connected mix down each column, then along each row, per channel."""

    # It mixes a pooled map of this side, since it carries context and not detail.
    SIDE = 8

    def __init__(self, inputs: int, outputs: int, side: int) -> None:
        super().__init__()
        self.shrink = side // self.SIDE
        self.project = convolution(inputs, outputs)
        mixing = torch.eye(self.SIDE) / 2 + torch.randn(2, inputs, self.SIDE, self.SIDE) / 12
        self.columns, self.rows = (nn.Parameter(weights.clone()) for weights in mixing)

    def forward(self, features: Tensor) -> Tensor:
        if self.shrink > 1:
            features = _with_dense_gradient(functional.avg_pool2d(features, self.shrink))
        mixed = self.columns @ features.contiguous() @ self.rows
        # One map in another memory order would slow every layer after it.
        gate = self.project(mixed.contiguous(memory_format=torch.channels_last)).sigmoid()
        return functional.interpolate(gate, scale_factor=self.shrink) if self.shrink > 1 else gate


class GBlock(nn.Module):
    def __init__(self, width: int, side: int) -> None:
        super().__init__()
        # A 3x3 kernel is worth its cost only on the coarser branches.
        self.widen = GhostConvolution(width, 2 * width, 3 if width > WIDTHS[0] else 1, norm=True)
        self.attention = DFCAttention(width, 2 * width, side)
        self.narrow = nn.Sequential(
            GhostConvolution(2 * width, width), GhostConvolution(width, width, norm=True)
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.narrow(self.widen(features).relu_() * self.attention(features))


class Round(nn.Module):
    """G-Blocks on each branch; then each branch hears from the ones beside it."""

    def __init__(self, blocks: tuple[int, ...], side: int, *, is_last: bool) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Sequential(*(GBlock(WIDTHS[level], side >> level) for _ in range(count)))
            for level, count in enumerate(blocks)
        )
        pairs = list(pairwise(WIDTHS[: len(blocks)]))
        self.up = nn.ModuleList(convolution(coarse, fine) for fine, coarse in pairs)
        self.down = nn.ModuleList(
            convolution(fine, coarse, 2, stride=2) for fine, coarse in pairs if not is_last
        )

    def forward(self, branches: list[Tensor]) -> list[Tensor]:
        branches = [blocks(branch) for blocks, branch in zip(self.branches, branches, strict=True)]
        for level, down in enumerate(self.down):
            branches[level + 1] = branches[level + 1] + down(branches[level])
        for level in reversed(range(len(self.up))):
            coarse = functional.interpolate(self.up[level](branches[level + 1]), scale_factor=2)
            branches[level] = branches[level] + coarse
        return [branch.relu() for branch in branches]


class GHRNet(nn.Module):
    def __init__(self, crop_size: int = CROP_SIZE) -> None:
        super().__init__()
        side = crop_size // HEATMAP_STRIDE
        self.shrink = side // 4 // LAYOUT_SIDE
        self.stem = nn.Sequential(
            activated(3, 16, 4, stride=2), activated(16, WIDTHS[0], 3, stride=2)
        )
        self.new_branches = nn.ModuleList(
            activated(fine, coarse, 3, stride=2) for fine, coarse in pairwise(WIDTHS)
        )
        rounds = [blocks for stage in STAGES for blocks in stage]
        self.rounds = nn.ModuleList(
            Round(blocks, side, is_last=blocks is rounds[-1]) for blocks in rounds
        )
        self.smooth = activated(WIDTHS[0], WIDTHS[0], 3)
        self.heatmap_head = nn.Conv2d(WIDTHS[0], JOINTS, 1)
        self.summary = activated(WIDTHS[-1], WIDTHS[-1])
        self.summary_head = nn.Linear(WIDTHS[-1], JOINTS + 2)
        # Pooling forgets where things are, which a joint's depth depends on.
        self.layout = activated(WIDTHS[-1], LAYOUT_WIDTH)
        self.pose = nn.Conv2d(LAYOUT_WIDTH * LAYOUT_SIDE**2, POSE_WIDTH, 1)
        self.depth_head = nn.Linear(POSE_WIDTH, JOINTS)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        """(hands, side, side, RGB) to log-heatmaps, depths in crop sides, and two logits:
        that a hand is there, and that it is a right hand."""
        branches = [self.stem(standardised(crops))]
        for fused in self.rounds:
            assert isinstance(fused, Round)
            if len(fused.branches) > len(branches):
                branches.append(self.new_branches[len(branches) - 1](branches[-1]))
            branches = fused(branches)
        summary = self.summary_head(self.summary(branches[-1]).mean(dim=(2, 3)))
        heatmaps = 3 * self.heatmap_head(self.smooth(branches[0]))
        layout = self.layout(branches[-1])
        if self.shrink > 1:
            layout = functional.avg_pool2d(layout, self.shrink)
        pose = self.pose(layout.reshape(-1, self.pose.in_channels, 1, 1)).flatten(1).relu()
        depths = summary[:, :JOINTS] / 4 + self.depth_head(pose) / 16
        return heatmaps, depths, summary[:, JOINTS:]
