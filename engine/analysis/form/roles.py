"""Name a song's verses, pre-choruses, choruses and bridges, and its intro, instrumentals and outro."""

from dataclasses import replace
from functools import cache

import torch

from melograft.engine.analysis.form.markers import marked_roles, with_marked_names
from melograft.engine.analysis.form.role_features import RoleFeatures, role_features
from melograft.engine.analysis.form.role_network import ROLES, RoleNetwork, RoleSizes
from melograft.engine.music.form import Form, Role
from melograft.engine.music.harmony import Harmony
from melograft.engine.music.notes import Notes
from melograft.engine.music.sections import SILENT_ROLES
from melograft.engine.music.song import Song
from melograft.engine.weights import load_weights, one_thread, weights_path

FEWEST_SUNG_BARS = 24  # a shorter tune is a clip, or one section of a song
LEAST_CHANCE = 0.45


@cache
def role_network() -> RoleNetwork:
    return load_weights(RoleNetwork, RoleSizes, weights_path("roles"))


def may_have_roles(form: Form) -> bool:
    return sum(phrase.bars for phrase in form.phrases if phrase.sung) >= FEWEST_SUNG_BARS


def with_roles(song: Song, tune: Notes, harmony: Harmony, form: Form) -> Form:
    """A marker's name outranks the network, which names nothing in a clip, nor a letter that it is unsure of."""
    roles: list[Role | None] = [None] * len(form.phrases)
    if len(tune) and may_have_roles(form):
        named = iter(_sung_roles(role_features(song, tune, harmony, form)))
        roles = [next(named) if phrase.sung else SILENT_ROLES.get(phrase.letter) for phrase in form.phrases]
    marked = marked_roles(song, form.phrases)
    phrases = (replace(x, role=marked.get(x.first_bar, role)) for x, role in zip(form.phrases, roles, strict=True))
    return replace(form, phrases=with_marked_names(song, tuple(phrases)))


@one_thread()
@torch.inference_mode()
def _sung_roles(features: RoleFeatures) -> list[Role | None]:
    chances = role_network()([features]).softmax(1).numpy()
    return [ROLES[row.argmax()] if row.max() >= LEAST_CHANCE else None for row in chances]
