"""All that a model learns from: the recipe's files, and the text as its teacher labels it."""

from collections.abc import Sequence
from itertools import chain, islice

from spacy.language import Language
from spacy.tokenizer import Tokenizer as Rules

from ..errors import UserError
from ..files.faults import Faults
from ..formats.conllu.sentence import Sentence
from ..pipeline.tokenizer import DocTokenizer
from ..progress import say
from ..runtime.text.tokenizer.model import Tokenizer
from ..training.morphology.words import gold_words
from ..training.text.boundaries import Boundaries
from ..training.text.statistics import TextStatistics
from ..training.tokenizer.phrases import read_phrases
from . import fine_tuning, passages, pipeline_teacher, teaching, words
from .data_split import DataSplit
from .labelling import Labelling
from .recipe import Recipe
from .sources import read_sources, sentences_in
from .stages import Stages

# Generous, so that the sample holds the most words to label in any language.
CHARACTERS_A_WORD = 12
# The text that is counted, however much of it is labelled.
COUNTED_CHARACTERS = 24_000_000


class Material:
    def __init__(
        self, recipe: Recipe, blank: Language, base: Language | None, faults: Faults
    ) -> None:
        """Only reads. `blank` is the config's pipeline."""
        self.recipe, self.base, self.faults = recipe, base, faults
        self.phrases = read_phrases(recipe.phrases, words.listed_abbreviations(blank))
        self.sources = sources = read_sources(recipe, faults)
        self.job = Labelling(recipe.labelled_file)
        self.passages = self._sample() if recipe.text else []
        self.text = TextStatistics(passages.first(self.passages, COUNTED_CHARACTERS))
        rules = Boundaries(self.text, self.phrases.abbreviations)
        self.data = DataSplit(sources.dev, [*sources.test, *sources.entities_dev], rules)
        self.data.add_labels(sources.gold)
        self.teacher = None
        if recipe.teacher:
            self.teacher = pipeline_teacher.open_teacher(recipe.teacher, recipe.beam)
            words.keep_whole(self.teacher.tokenizer, self.phrases)
        # The pipeline whose way of cutting text is followed.
        self.cutter = next(
            one for one in (base, self.teacher, blank) if one and one.lang == blank.lang
        )

    def _sample(self) -> list[str]:
        recipe, quietly = self.recipe, Faults(self.faults.skip)
        silver = chain.from_iterable(sentences_in(path, quietly) for path in recipe.silver)
        known = {passages.opening(sentence.text()) for sentence in silver}
        size = max(CHARACTERS_A_WORD * recipe.word_limit, self.job.bytes_done(), COUNTED_CHARACTERS)
        if not (found := passages.sample(recipe.text, size, known, recipe.max_file_words)):
            raise UserError("the --text files hold no text, or none that --silver lacks")
        return found

    def prepare(self, stages: Stages) -> None:
        """Fills `data`."""
        recipe, sources, data = self.recipe, self.sources, self.data
        if sources.entities and (cutter := self.tokenizer(stages, "first tokenizer")):
            sources.entities = [words.retokenized(own, cutter) for own in sources.entities]
            sources.entities_dev = words.retokenized(sources.entities_dev, cutter)
        sources.entities = [list(data.unseen(own)) for own in sources.entities]
        if self.base:
            for sentences in [*sources.treebanks, *sources.entities]:
                fine_tuning.complete(sentences, self.base)
        for sentences in sources.treebanks:
            data.add_gold(sentences)
        for sentences in sources.tokenized:
            data.add_gold(sentence.unannotated() for sentence in sentences)
        for sentences in sources.entities:
            data.add_gold(sentences, teaches_starts=False)
        for path in recipe.silver:
            read = sentences_in(path, self.faults)
            data.check_scheme(head := list(islice(read, teaching.PROBE_SIZE)), path)
            data.add_silver(chain(head, read), recipe.silver_weight)
        if self.teacher:
            teacher = teaching.pipeline(recipe, self.teacher, self.passages, data)
        elif recipe.text:
            first = self.tokenizer(stages, "first tokenizer") or self._learn(
                stages, "first tokenizer"
            )
            teacher = teaching.common(recipe, sources, first, data, stages)
        if recipe.text:
            with self.job.claimed():
                teaching.label(recipe, teacher, self.job, self.passages)
                data.add_silver(sentences_in(self.job.path, self.faults))
        data.hold_out()
        if recipe.is_distilled or data.n_in_dev:
            say(data.summary())

    def tagged_words(self) -> set[tuple[str, str]]:
        """The forms of the treebanks and the labelled text, each with a UPOS."""
        gold = {(word.form, word.tag[0]) for word in gold_words(self.sources.gold)}
        return gold | {(form, upos) for form, (upos, _) in self.data.tagged_silver()}

    def tokenizer(
        self, stages: Stages, name: str, silver: Sequence[Sentence] = ()
    ) -> Tokenizer | None:
        """None if the cutter's stays, and is not one of ours."""
        own, lang = self.cutter.tokenizer, self.cutter.lang or "xx"
        if isinstance(own, DocTokenizer) and own.has_learned:
            return own.saved.tokenizer
        if self.cutter is self.teacher and type(own) is Rules and not self.sources.treebanks:
            return words.imitate_rules(
                stages, own, passages.first(self.passages, COUNTED_CHARACTERS)
            )
        is_open = isinstance(own, DocTokenizer) or words.has_stock_rules(own, lang)
        if self.cutter is self.base or not is_open:
            return None
        if self.sources.treebanks:
            return self._learn(stages, name, silver)
        return (
            words.learn_tokenizer(stages, name, [silver], self.phrases, self.text)
            if silver
            else None
        )

    def _learn(self, stages: Stages, name: str, silver: Sequence[Sentence] = ()) -> Tokenizer:
        treebanks = [self.sources.gold, *self.sources.tokenized]
        return words.learn_tokenizer(stages, name, treebanks, self.phrases, self.text, silver)
