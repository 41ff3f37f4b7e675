"""Words in, annotations out. Every way of parsing with a fast_dep model comes through here."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy

from ..annotations import ROOT, Annotations, Column
from ..errors import UserError
from ..storage.entities import span_tags
from ..storage.model_files import SavedModel
from ..storage.parts import MORPHOLOGY, PRUNING, REPAIRS, TOKENIZER
from ..threads import share
from . import repairs
from .devices import engine_for
from .engine.arrays import MAX_BEAM, Outputs
from .engine.cpu.runner import SHARED_RUN, CpuEngine
from .engine.tables import build_tables
from .morphology.analyzer import Analyzer
from .morphology.model import Morphology
from .part import Part, Whole
from .pruning import Pruning
from .stages import Stages
from .text.lexicon import Types
from .text.tokenizer.model import Tokenizer
from .text.vocabulary import speller_of
from .text.words import Words
from .weights import export

# Words whose repairs, lemmas and features one thread takes at a time.
_FINISHED_RUN = 8 * SHARED_RUN
_Read = TypeVar("_Read")


class Options(NamedTuple):
    names: Collection[str] = ()  # "probabilities", and any of the model's `word_columns`
    n_threads: int = 1
    beam: int = 1


_PLAIN = Options()


def checked_beam(beam: object) -> int:
    if type(beam) is not int or not 1 <= beam <= MAX_BEAM:
        raise UserError(f"the beam must be a whole number from 1 to {MAX_BEAM}, not {beam!r}")
    return beam


def finds_own_words(saved: SavedModel, lang: str) -> bool:
    """Whether a model should cut the text again if another tokenizer has cut it.

    In English, other tokens are so like ours that this would cost much and gain little.
    """
    return lang != "en" and TOKENIZER in saved.parts and saved.settings.reads_only_words


class ParserCore:
    """One state of a model's weights, ready to parse. Any number of threads may share it."""

    def __init__(self, saved: SavedModel, gpu_id: int = -1) -> None:
        assert saved.inventory
        self.saved, self.gpu_id = saved, gpu_id
        self.settings, self.inventory = saved.settings, saved.inventory
        self.pruning = pruning = self._part(PRUNING, partial(Pruning.from_saved, self.inventory))
        self.cpu = CpuEngine(build_tables(export(saved, pruning)))
        self.engine = engine_for(self.cpu, gpu_id)
        self.speller = pruning.speller(self.inventory) if pruning else speller_of(self.inventory)
        labels, tags = self.inventory.labels, self.inventory.tags
        self.relations = (ROOT, *(relation for relation, _ in labels))
        # For each column, the array that it is read from, and each class's string.
        self.columns: dict[str, tuple[str, Sequence[str]]] = {"deprels": ("labels", self.relations)}
        self.tags = tags if self.settings.predicts_tags else (("", ""),)
        if self.settings.predicts_tags:
            upos, xpos = zip(*tags, strict=True)
            self.columns |= {"upos": ("tags", upos), "xpos": ("tags", xpos)}
        if self.inventory.entity_types:
            self.columns["entities"] = "entities", tuple(span_tags(self.inventory.entity_types))
        self.morphology, analyzer = self._part(MORPHOLOGY, Morphology.from_saved), None
        if self.morphology and self.settings.predicts_tags:
            analyzer = Analyzer(self.morphology, self.inventory.cased_tags, self.relations)
            self.columns["feats"] = "feats", tuple(analyzer.feats)
        # The columns that are given only if they are asked for.
        self.word_columns = [*analyzer.gives] if analyzer else []
        if self.inventory.entity_types:
            self.word_columns.append("entities")
        self.repairs, table = self._part(REPAIRS, repairs.from_saved), None
        if self.repairs:
            table = repairs.repair_table(self.repairs, self.tags, self.relations)
        ids = {relation: i for i, relation in enumerate(self.inventory.relations)}
        relation_of, sought_by = (
            numpy.array([-1, *(ids.get(name, -1) for name in names)], "int32")
            for names in zip(*labels, strict=True)
        )
        self.lowers_arcs = bool((sought_by >= 0).any())
        lowering = (relation_of, sought_by) if self.lowers_arcs else None
        self.stages = Stages(
            self.cpu.decoder, lowering, table, analyzer, bool(pruning and pruning.skips_starts)
        )

    def __reduce__(self) -> tuple:
        return ParserCore, (self.saved, self.gpu_id)

    @cached_property
    def tokenizer(self) -> Tokenizer | None:
        return self._part(TOKENIZER, Tokenizer.from_saved)

    def _part(self, name: str, read: Callable[..., _Read]) -> _Read | None:
        """None for a model that was saved without it."""
        if name not in self.saved.parts:
            return None
        try:
            return read(*self.saved.parts[name])
        except ValueError as error:
            raise self.saved.damaged(f"{name}.json and .npz", error) from None

    def parse(
        self, words: Words, bounds: list[int], types: Types | None = None, options: Options = _PLAIN
    ) -> Annotations:
        """Document i has the words bounds[i]:bounds[i + 1]. Lemmas and features need `types`."""
        return self.annotations(joined(self.parts(words, types, options), options), bounds)

    def parts(self, words: Words, types: Types | None, options: Options) -> list[Part]:
        names, n_threads, beam = options
        if types is not None:
            words = self.stages.with_fewer_open_starts(words, types)
        extras = "probabilities" in names, beam, "entities" in names
        return self.finished(self.engine.parse(words, n_threads, *extras), types, options)

    def finished(self, outputs: Outputs, types: Types | None, options: Options) -> list[Part]:
        """With every stage that follows the engine."""
        finish = partial(self.stages.finish, outputs, types, options.names)
        begins = range(0, len(outputs["starts"]), _FINISHED_RUN)
        return share([partial(finish, at, at + _FINISHED_RUN) for at in begins], options.n_threads)

    def annotations(self, whole: Whole, bounds: list[int]) -> Annotations:
        arrays = whole.arrays
        columns = {
            name: Column(arrays[source], values)
            for name, (source, values) in self.columns.items()
            if source in arrays
        }
        if "lemmas" in arrays:
            columns["lemmas"] = Column(arrays["lemmas"], whole.lemmas)
        probabilities = arrays.get("probabilities")
        return Annotations(bounds, arrays["starts"], arrays["heads"], columns, probabilities)


def joined(parts: list[Part], options: Options) -> Whole:
    whole = Whole(parts, options.names)
    # Copying is so quick that a thread gains only on many parts.
    n_threads = min(options.n_threads, len(parts) // 16)
    share([partial(whole.take, number) for number in range(len(parts))], n_threads)
    return whole
