"""G-HRNet: a high-resolution network built of Ghost convolutions and DFC attention."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from ml.seeing.crops import CROP_SIZE, HEATMAP_STRIDE
from ml.seeing.skeleton import JOINTS
from ml.training.layers import Stem, activated, convolution, enlarged, shrunk

WIDTHS = (32, 64, 128)
# For each stage, its rounds; for each round, the G-Blocks on each branch before they are fused.
STAGES = (((1,),), ((0, 1),), ((0, 1, 2), (0, 1, 1)))
LAYOUT_WIDTH, POSE_WIDTH = 16, 128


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
    """A gate from a fully connected mix down each column, then along each row, per channel.

    It carries context and not detail, so it mixes at the coarsest resolution.
    """

    def __init__(self, inputs: int, outputs: int, side: int, shrink: int) -> None:
        super().__init__()
        self.shrink, side = shrink, side // shrink
        self.project = convolution(inputs, outputs)
        mixing = torch.eye(side) / 2 + torch.randn(2, inputs, side, side) / 12
        self.columns, self.rows = (nn.Parameter(weights.clone()) for weights in mixing)

    def forward(self, features: Tensor) -> Tensor:
        if self.shrink > 1:
            features = _with_dense_gradient(shrunk(features, self.shrink))
        width, side = features.shape[1:3]
        # With the hands stacked, each channel's rows take one product for them all.
        stacked = features.permute(1, 0, 2, 3).reshape(width, -1, side) @ self.rows
        mixed = self.columns[:, None] @ stacked.reshape(width, -1, side, side)
        # One map in another memory order would slow every layer after it.
        mixed = mixed.permute(1, 0, 2, 3).contiguous(memory_format=torch.channels_last)
        gate = self.project(mixed).sigmoid()
        return enlarged(gate, self.shrink) if self.shrink > 1 else gate


class GBlock(nn.Module):
    def __init__(self, level: int, finest_side: int) -> None:
        super().__init__()
        width, shrink = WIDTHS[level], 2 ** (len(WIDTHS) - 1 - level)
        # A 3x3 kernel is worth its cost only on the coarser branches.
        self.widen = GhostConvolution(width, 2 * width, 3 if level else 1, norm=True)
        self.attention = DFCAttention(width, 2 * width, finest_side >> level, shrink)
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
            nn.Sequential(*(GBlock(level, side) for _ in range(count)))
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
            branches[level] = branches[level] + enlarged(self.up[level](branches[level + 1]), 2)
        return [branch.relu() for branch in branches]


class GHRNet(nn.Module):
    def __init__(self, crop_size: int = CROP_SIZE) -> None:
        super().__init__()
        side = crop_size // HEATMAP_STRIDE
        self.stem = Stem(WIDTHS[0])
        self.new_branches = nn.ModuleList(
            activated(fine, coarse, 3, stride=2) for fine, coarse in pairwise(WIDTHS)
        )
        rounds = [blocks for stage in STAGES for blocks in stage]
        self.rounds = nn.ModuleList(
            Round(blocks, side, is_last=blocks is rounds[-1]) for blocks in rounds
        )
        self.smooth = activated(WIDTHS[0], WIDTHS[0], 3)
        self.heatmap_head = nn.Linear(WIDTHS[0], JOINTS)
        # Pooling would forget where things are, which a joint's depth depends on.
        self.layout = activated(WIDTHS[-1], LAYOUT_WIDTH)
        self.pose = nn.Conv2d(LAYOUT_WIDTH * (side // 4) ** 2, POSE_WIDTH, 1)
        self.summary = activated(WIDTHS[-1], WIDTHS[-1])
        self.summary_head = nn.Linear(WIDTHS[-1], JOINTS + 2)
        places = torch.linspace(-4, 4, side)
        self.places = nn.Buffer(torch.cartesian_prod(places, places), persistent=False)
        self.lift = nn.Linear(POSE_WIDTH + 2 * JOINTS, POSE_WIDTH)
        self.depth_head = nn.Linear(2 * POSE_WIDTH, JOINTS)

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        """(hands, side, side, RGB) to log-heatmaps, depths in crop sides, and two logits:
        that a hand is there, and that it is a right hand."""
        branches = [self.stem(crops)]
        for fused in self.rounds:
            assert isinstance(fused, Round)
            if len(fused.branches) > len(branches):
                branches.append(self.new_branches[len(branches) - 1](branches[-1]))
            branches = fused(branches)
        finest = self.smooth(branches[0]).permute(0, 2, 3, 1)
        heatmaps = 3 * self.heatmap_head(finest).permute(0, 3, 1, 2)
        layout = self.layout(branches[-1]).permute(0, 2, 3, 1).reshape(crops.shape[0], 1, 1, -1)
        pose = self.pose(layout.permute(0, 3, 1, 2)).relu().flatten(1)
        # How short a bone looks says how far it leans.
        joints = (heatmaps.detach().flatten(2).softmax(2) @ self.places).flatten(1)
        lifted = self.lift(torch.cat([pose, joints], dim=1)).relu()
        summary = self.summary_head(self.summary(branches[-1]).permute(0, 2, 3, 1).mean(dim=(1, 2)))
        depths = summary[:, :JOINTS] / 4 + self.depth_head(torch.cat([pose, lifted], dim=1)) / 16
        return heatmaps, depths, summary[:, JOINTS:]
