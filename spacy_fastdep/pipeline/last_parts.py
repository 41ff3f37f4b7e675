"""What is learned from a trained network's own parses: pruning, repairs and morphology."""

from collections.abc import Container, Sequence, Set
from functools import cached_property

import numpy
from spacy.language import Language

from ..formats.conllu.sentence import Sentence, tag_pairs
from ..progress import say
from ..runtime.pruning import Pruning
from ..runtime.repairs import to_saved
from ..runtime.text.words import WORD, Words
from ..storage.parts import MORPHOLOGY, PRUNING, REPAIRS, ModelPart
from ..training import repairs
from ..training.morphology import learning
from ..training.morphology.features import Parses
from ..training.morphology.lemmas import TaggedText
from ..training.morphology.lexicon import Lexicon
from ..training.morphology.words import gold_words, silver_words
from ..training.pruning import prune
from .component import FastDependencyParser
from .docs.conllu import unparsed_doc
from .docs.reader import DocWords
from .loading import needs_tags

# The network knows its own training data too well, so that is parsed with these shares of its
# words hidden.
HIDDEN_RATES = (0.0, 0.25)


class LastParts:
    def __init__(
        self, nlp: Language, parser: FastDependencyParser, treebank: Sequence[Sentence]
    ) -> None:
        self.nlp, self.parser, self.treebank = nlp, parser, treebank

    def add_pruning(
        self,
        bits: int = 8,
        earlier: Pruning | None = None,
        kept: Set[str] = frozenset(),
        factor: float = 1,
    ) -> None:
        """This changes the words' rows, so any other part needs a new `LastParts`."""
        core = self.parser.core
        # One version alone, or no label would seem to have been seen only once.
        parsed = core.engine.parse(self._versions()[-1])
        self._add(PRUNING, prune(core.saved, parsed, earlier, bits, kept, factor).to_part())

    def add_repairs(self) -> None:
        """A fine-tuned model keeps those of its own that the treebank agrees with."""
        if (core := self.parser.core).repairs is not None:
            found = repairs.kept(core.repairs, self.treebank)
        else:
            found = repairs.learn(self.treebank, self.parses().versions, core.tags, core.relations)
        self._add(REPAIRS, ModelPart(*to_saved(found)))

    def add_morphology(
        self,
        n_gold: int | None = None,
        lexicon: Lexicon | None = None,
        text: Container[str] = (),
        tagged: TaggedText | None = None,
        is_compact: bool = False,
    ) -> None:
        """The sentences after the first `n_gold` are model-labelled. `text` holds plain words.

        `tagged` counts the words of all the model-labelled text, of which those are a sample.

        A fine-tuned model keeps what it knew, and follows the treebank where that differs.
        """
        n_gold, lexicon = len(self.treebank) if n_gold is None else n_gold, lexicon or Lexicon()
        gold = lexicon.without_slips(gold_words(self.treebank[:n_gold]))
        labelled = self.treebank[n_gold:]
        tags = sorted({tag for sentence in labelled for tag in tag_pairs(sentence)})
        silver = silver_words(labelled, [*gold, *lexicon.with_tags(tags)])
        columns = learning.columns_of([*gold, *silver])
        if not self.parser.settings.predicts_tags or not columns:
            return
        say(f"Learning {' and '.join(columns).replace('feats', 'features')}.")
        known = self.parser.core.morphology
        if not (model := known and learning.adapt(known, gold or silver)):
            hints = lexicon, tagged or {}, text
            model = learning.learn(gold, silver, self.parses(), *hints, is_compact)
        self._add(MORPHOLOGY, ModelPart(*model.to_saved()))

    def parses(self) -> Parses:
        core = self.parser.core
        versions = [core.parse(words, self._read.bounds) for words in self._versions()]
        return Parses(versions, core.inventory.cased_tags, core.relations)

    def _versions(self) -> list[Words]:
        words, generator, versions = self._read.words, numpy.random.default_rng(0), []
        for rate in HIDDEN_RATES:
            features = words.features.copy()
            features[generator.random(len(features)) < rate, WORD] = 0
            versions.append(words._replace(features=features))
        return versions

    @cached_property
    def _read(self) -> DocWords:
        """Kept, as a transformer takes minutes over a treebank."""
        nlp, with_tags = self.nlp, needs_tags(self.nlp)
        given = (unparsed_doc(nlp.vocab, sentence, with_tags) for sentence in self.treebank)
        later = nlp.pipe_names[nlp.pipe_names.index(self.parser.name) :]
        return self.parser.doc_parser.read(list(nlp.pipe(given, disable=later)))

    def _add(self, name: str, part: ModelPart) -> None:
        self.parser.trainable = self.parser.trainable.with_part(name, part)
