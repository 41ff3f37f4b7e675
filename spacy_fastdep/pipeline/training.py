"""Starting, growing and updating a model."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spacy.util import logger
from thinc.api import Model, set_dropout_rate

from ..errors import UserError
from ..model import parameters
from ..model.architectures import ARCHITECTURES
from ..model.arrays import Inputs, Scores
from ..model.loss import joint_loss
from .batches import Batch
from .census import Census
from .inventory import Inventory
from .storage import Saved

# Below this share of lifted arcs, labels that record the lift gained nothing on dev data.
PSEUDO_PROJECTIVE_SHARE = 0.01


def blank_copy(model: Model) -> Model:
    """The same architecture without weights. Its new ids keep old optimizer state away."""
    return ARCHITECTURES[model.name](**model.attrs["settings"])


def choose_inventory(census: Census, labels: Any, pseudo_projective: bool | None) -> Inventory:
    """`labels` is a component's `label_data`, a list of relations, or None."""
    if isinstance(labels, dict):
        return Inventory.from_json(labels)
    if pseudo_projective is None:
        pseudo_projective = census.n_lifted_arcs > PSEUDO_PROJECTIVE_SHARE * census.labels.total()
    base = with_relations(Inventory(), labels or ())
    return census.extend(base, pseudo_projective=pseudo_projective)


def with_relations(inventory: Inventory, relations: Iterable[str]) -> Inventory:
    new = []
    for relation in dict.fromkeys(relations):
        if not isinstance(relation, str) or not relation:
            raise UserError(f"a label must be a string that is not empty, not {relation!r}")
        if relation.lower() != "root" and relation not in inventory.relations:
            new.append((relation, ""))
    return replace(inventory, labels=inventory.labels + tuple(new))


def report(name: str, census: Census, inventory: Inventory) -> None:
    logger.info(
        "%s: %d sentences, %d of them non-projective (%d arcs lifted); %d words lack a head",
        name,
        census.n_sentences,
        census.n_lifted_sentences,
        census.n_lifted_arcs,
        census.n_unknown_heads,
    )
    if not any(map(any, inventory.tags)):
        warnings.warn(
            f"The training data has no tags, so '{name}' will set none, and will parse less "
            "accurately than with UPOS or XPOS.",
            stacklevel=2,
        )


def grow(model: Model, old: Inventory, new: Inventory) -> Saved:
    grown = blank_copy(model)
    parameters.load(grown, new.sizes, parameters.grow(parameters.dump(model), old.sizes, new.sizes))
    return Saved(grown, new)


def learn(model: Model, batch: Batch, drop: float) -> float:
    """Add the batch's gradient to the model's, and return the loss a word."""
    xp = model.ops.xp
    set_dropout_rate(model, drop)
    scores, backprop = model.begin_update(Inputs(*map(xp.asarray, batch.inputs)))
    right = Scores(*map(xp.asarray, batch.right))
    loss, d_scores = joint_loss(xp, scores, right, xp.asarray(batch.legal_actions))
    backprop(d_scores)
    return loss
