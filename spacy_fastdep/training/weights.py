"""Starting, growing and updating a model."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from spacy.tokens import Doc
from spacy.util import logger
from spacy.vocab import Vocab
from thinc.api import Model, set_dropout_rate

from ..errors import UserError
from ..model import parameters
from ..model.architectures import add_layers, build
from ..model.arrays import on_device
from ..model.loss import joint_loss
from ..parser.inventory import Inventory
from ..parser.settings import Settings
from ..parser.storage import Saved
from . import word_vectors
from .batches import Batch
from .counts import CorpusCounts

# Below this share of lifted arcs there is little to gain, and each extra label slows every arc.
PSEUDO_PROJECTIVE_SHARE = 0.01


def start(
    settings: Settings,
    tok2vec: Model | None,
    inventory: Inventory,
    census: CorpusCounts,
    vocab: Vocab,
    sample: list[Doc],
) -> Saved:
    """A model with random weights. Its new ids keep old optimizer state away."""
    vectors = None
    if settings.words.pretrained:
        inventory, vectors = word_vectors.adopt(vocab, inventory, census, settings.words)
    sizes = inventory.sizes._replace(vector_width=0 if vectors is None else vectors.shape[1])
    if tok2vec is not None:
        tok2vec.initialize(X=sample)
        width = (
            tok2vec.get_dim("nO") if tok2vec.has_dim("nO") else tok2vec.predict(sample)[0].shape[1]
        )
        sizes = sizes._replace(tok2vec_width=width)
    model = build(settings, tok2vec).initialize(Y=sizes)
    if vectors is not None:
        parameters.load(model, parameters.dump(model) | {"parser.words.vectors": vectors})
    return Saved(model, inventory)


def choose_inventory(
    census: CorpusCounts, labels: Any, pseudo_projective: bool | None, max_words: int | None
) -> Inventory:
    """`labels` is a component's `label_data`, a list of relations, or None."""
    if isinstance(labels, dict):
        return Inventory.from_json(labels)
    if max_words is not None and (type(max_words) is not int or max_words < 1):
        raise UserError(f"max_words must be at least 1, or null, not {max_words!r}")
    if pseudo_projective is None:
        pseudo_projective = census.n_lifted_arcs > PSEUDO_PROJECTIVE_SHARE * census.labels.total()
    base = with_relations(Inventory(), labels or ())
    return census.extend(base, pseudo_projective=pseudo_projective, max_words=max_words)


def with_relations(inventory: Inventory, relations: Iterable[str]) -> Inventory:
    new = []
    for relation in dict.fromkeys(relations):
        if not isinstance(relation, str) or not relation:
            raise UserError(f"a label must be a string that is not empty, not {relation!r}")
        if relation.lower() != "root" and relation not in inventory.relations:
            new.append((relation, ""))
    return replace(inventory, labels=inventory.labels + tuple(new))


def report(name: str, census: CorpusCounts, inventory: Inventory, settings: Settings) -> None:
    logger.info(
        "%s: %d sentences, %d of them non-projective (%d arcs lifted); %d words lack a head",
        name,
        census.n_sentences,
        census.n_lifted_sentences,
        census.n_lifted_arcs,
        census.n_unknown_heads,
    )
    if settings.reads_doc_tags and not inventory.outside_tag_rows(settings.tags.source):
        raise UserError(
            f"'{name}' is to read {settings.tags.source.upper()} tags, and the training data has "
            "none: change tags.source"
        )
    if settings.predicts_tags and not any(map(any, inventory.tags)):
        warnings.warn(
            f"The training data has no tags, so '{name}' will set none, and will parse less "
            "accurately than with UPOS or XPOS.",
            stacklevel=2,
        )


def grow(model: Model, inventory: Inventory) -> Saved:
    old = model.attrs["sizes"]
    sizes = inventory.sizes._replace(vector_width=old.vector_width, tok2vec_width=old.tok2vec_width)
    grown = add_layers(build(model.attrs["settings"], model.maybe_get_ref("tok2vec")), sizes)
    parameters.load_grown(grown, model)
    return Saved(grown, inventory)


def learn(model: Model, batch: Batch, drop: float) -> float:
    """Add the batch's gradient to the model's, and return the loss a word."""
    inputs, right, legal = on_device(model.ops.xp, batch)
    set_dropout_rate(model, drop)
    scores, backprop = model.begin_update(inputs)
    smoothing = model.attrs["settings"].classifier.smoothing
    loss, d_scores = joint_loss(model.ops.xp, scores, right, legal, len(inputs.words), smoothing)
    backprop(d_scores)
    return loss
