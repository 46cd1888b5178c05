"""The network that names a song's letters. Each phrase looks at its neighbours, its letter and the whole song."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from melograft.engine.analysis.form.role_features import RoleFeatures
from melograft.engine.music.form import Role

ROLES = (Role.VERSE, Role.PRE_CHORUS, Role.CHORUS, Role.BRIDGE)


@dataclass(frozen=True)
class RoleSizes:
    features: int
    width: int = 24
    blocks: int = 2
    dropout: float = 0.4


class RoleNetwork(nn.Module):
    def __init__(self, sizes: RoleSizes) -> None:
        super().__init__()
        width = sizes.width
        self.phrase = nn.Sequential(nn.Dropout(sizes.dropout), nn.Linear(sizes.features, width))
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(5 * width, width), nn.GELU(), nn.Dropout(sizes.dropout), nn.Linear(width, width))
            for _ in range(sizes.blocks)
        )
        self.out = nn.Linear(width, len(ROLES))

    def forward(self, songs: list[RoleFeatures]) -> Tensor:
        """Logits for each phrase of each song in turn, (phrases, ROLES). Phrases with one letter get the same."""
        counts = torch.tensor([len(song.letter) for song in songs])
        song = torch.arange(len(songs)).repeat_interleave(counts)
        letter = torch.from_numpy(np.concatenate([each.letter for each in songs])) + (counts.cumsum(0) - counts)[song]
        follows = song.diff(prepend=torch.tensor([-1]))[:, None] == 0
        x = self.phrase(torch.from_numpy(np.concatenate([np.hstack(each[:-1]) for each in songs])))
        for block in self.blocks:
            own = self.norm(x)  # (phrases, width)
            before, after = own.roll(1, 0) * follows, (own * follows).roll(-1, 0)
            x = x + block(torch.cat([own, before, after, _means(own, letter), _means(own, song)], 1))
        return _means(self.out(self.norm(x)), letter)


def _means(x: Tensor, group: Tensor) -> Tensor:
    """For each row, the mean of its group's rows."""
    return torch.zeros_like(x).index_add(0, group, x).index_select(0, group) / group.bincount()[group, None]
