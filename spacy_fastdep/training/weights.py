"""A model in the form that can be trained: starting one, growing it, and its saved form."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy
import srsly
from spacy.tokens import Doc
from spacy.util import logger
from thinc.api import Model

from ..errors import UserError
from ..model import parameters
from ..model.architectures import add_layers, build
from ..storage import compaction
from ..storage.inventory import Inventory
from ..storage.model_files import DESCRIPTION, TOK2VEC, SavedModel
from ..storage.parts import PRUNING, ModelPart
from ..storage.settings import Settings
from .counts import CorpusCounts

# Below this share of lifted arcs there is little to gain, and each extra label slows every arc.
PSEUDO_PROJECTIVE_SHARE = 0.01


class TrainableModel(NamedTuple):
    model: Model
    inventory: Inventory
    # Added to the score of a sentence start. It is kept apart so that training doesn't undo it.
    start_shift: float = 0.0
    parts: Mapping[str, ModelPart] = {}  # what is saved beside the network, such as the tokenizer

    @property
    def settings(self) -> Settings:
        return self.model.attrs["settings"]

    @classmethod
    def from_saved(cls, saved: SavedModel, model: Model) -> "TrainableModel":
        """`model` comes from `build_for`, and `weights.export` has checked the arrays."""
        assert saved.inventory
        widths = {"vector_width": saved.vector_width, "tok2vec_width": saved.tok2vec_width}
        parameters.load(add_layers(model, saved.inventory.sizes._replace(**widths)), saved.arrays)
        if saved.tok2vec is not None:
            try:
                _load_tok2vec(model.get_ref("tok2vec"), saved.tok2vec)
            except Exception as error:  # any layer's loader may fail in its own way
                raise saved.damaged(TOK2VEC, f"it is not the config's tok2vec ({error})") from None
        return cls(model, saved.inventory, parts=saved.parts)

    def to_saved(self, with_tok2vec: bool = True) -> SavedModel:
        arrays, sizes = parameters.dump(self.model), self.model.attrs["sizes"]
        if self.start_shift:
            shift = numpy.array([0, self.start_shift], "float32")
            arrays["segmenter.output.b"] = arrays["segmenter.output.b"] + shift
        tok2vec = self.model.maybe_get_ref("tok2vec") if with_tok2vec else None
        widths = sizes.vector_width, sizes.tok2vec_width
        data = None if tok2vec is None else tok2vec.to_bytes()
        return SavedModel(self.settings, self.inventory, arrays, *widths, data, self.parts)

    def with_part(self, name: str, part: ModelPart) -> "TrainableModel":
        return self._replace(parts={**self.parts, name: part})

    def without_parts(self, *names: str) -> "TrainableModel":
        return self._replace(parts={n: part for n, part in self.parts.items() if n not in names})

    def rounded(self, bits: int = 8) -> "TrainableModel":
        """Rounds the weights in place, so that they are saved in about a quarter of the space."""
        parameters.load(self.model, compaction.rounded(parameters.dump(self.model), bits))
        return self

    def without_lowering(self) -> "TrainableModel":
        """One that leaves lifted arcs lifted."""
        labels = tuple((relation, "") for relation, _ in self.inventory.labels)
        return self._replace(inventory=replace(self.inventory, labels=labels))

    def grown(self, inventory: Inventory) -> "TrainableModel":
        """With room for a larger inventory, and predicting as it did."""
        old = self.model.attrs["sizes"]
        widths = {"vector_width": old.vector_width, "tok2vec_width": old.tok2vec_width}
        model = build(self.settings, self.model.maybe_get_ref("tok2vec"))
        parameters.load_grown(add_layers(model, inventory.sizes._replace(**widths)), self.model)
        return self.without_parts(PRUNING)._replace(model=model, inventory=inventory)


def build_for(saved: SavedModel, tok2vec: Model | None) -> Model:
    """Only a config can build a tok2vec, so a saved one is loaded into `tok2vec`."""
    if saved.settings.encoder.kind != "tok2vec":
        return build(saved.settings, None)
    if tok2vec is None:
        cause = "it reads a tok2vec, so open its pipeline, whose config builds that"
        raise saved.damaged(DESCRIPTION, cause)
    return build(saved.settings, tok2vec)


def _load_tok2vec(tok2vec: Model, data: bytes) -> None:
    # Thinc checks little, and changes the model as it reads, so all the checks come first.
    saved = srsly.msgpack_loads(data)
    arrays = (array for params in saved["params"] for array in params.values() if array is not None)
    if not all(numpy.isfinite(array).all() for array in arrays):
        raise ValueError("it holds NaN or infinite weights")
    if not tok2vec.can_from_dict(saved, strict=False):
        raise ValueError("its layers differ")
    tok2vec.from_bytes(data)


def random_model(
    settings: Settings,
    inventory: Inventory,
    tok2vec: Model | None = None,
    sample: Sequence[Doc] = (),
    vectors: numpy.ndarray | None = None,
) -> TrainableModel:
    """Its new ids keep old optimizer state away. `sample` is for starting the tok2vec."""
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
    return TrainableModel(model, inventory)


def choose_inventory(
    counts: CorpusCounts, labels: Any, pseudo_projective: bool | None, max_words: int | None
) -> Inventory:
    """`labels` is a component's `label_data`, a list of relations, or None."""
    if isinstance(labels, dict):
        return Inventory.from_json(labels)
    if max_words is not None and (type(max_words) is not int or max_words < 1):
        raise UserError(f"max_words must be at least 1, or null, not {max_words!r}")
    if pseudo_projective is None:
        pseudo_projective = counts.n_lifted_arcs > PSEUDO_PROJECTIVE_SHARE * counts.labels.total()
    base = with_relations(Inventory(), labels or ())
    return counts.extend(base, pseudo_projective=pseudo_projective, max_words=max_words)


def with_relations(inventory: Inventory, relations: Iterable[str]) -> Inventory:
    new = []
    for relation in dict.fromkeys(relations):
        if not isinstance(relation, str) or not relation:
            raise UserError(f"a label must be a string that is not empty, not {relation!r}")
        if relation.lower() != "root" and relation not in inventory.relations:
            new.append((relation, ""))
    return replace(inventory, labels=inventory.labels + tuple(new))


def report(name: str, counts: CorpusCounts, inventory: Inventory, settings: Settings) -> None:
    logger.info(
        "%s: %d sentences; %d crossing arcs were lifted; %d words lack a head",
        name,
        counts.n_sentences,
        counts.n_lifted_arcs,
        counts.n_unknown_heads,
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
