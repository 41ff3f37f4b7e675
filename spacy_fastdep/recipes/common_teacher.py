"""The common teacher: adapting it to a treebank, and labelling text with it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ..annotations import Document
from ..errors import UserError
from ..formats.conllu.conversion import to_sentences
from ..formats.conllu.entities import entity_tags
from ..formats.conllu.sentence import Sentence
from ..runtime.annotator import CoreAnnotator
from ..training.text.boundaries import Boundaries
from ..training.tokenizer.texts import sentence_of, tokens_of
from ..treebanks.holding_out import spread
from .stages import Stages, digest, file_digest
from .teacher import bundled
from .words import digest_of

if TYPE_CHECKING:
    from .teacher.annotator import Annotator

# A large treebank is met fewer times, so that adapting reads about so many words in all.
WORDS_TO_ADAPT, EPOCHS, MAX_WORDS = 800_000, (5, 16), 300_000
BATCH_WORDS, LEARN_RATE = 600, 0.001
_SENTENCES_TO_CALIBRATE = 100
# A token that the treebank has both whole and expanded this often is left to the teacher.
MIN_READINGS = 2


def check_installed() -> None:
    if not all(map(find_spec, ("torch", "transformers"))):
        raise UserError(
            "labelling --text needs PyTorch and transformers: install the `teacher` extra, or name "
            "a spaCy pipeline with --teacher"
        )


class CommonTeacher:
    """Nothing is loaded or trained until there is something to label."""

    def __init__(
        self, stages: Stages, gold: list[Sentence], named: list[Sentence], int8: bool, gpu_id: int
    ) -> None:
        """`named` have the entities to adapt to. With none, it finds PER, ORG and LOC."""
        self.stages, self.gold, self.named = stages, gold, named
        self.int8, self.gpu_id = int8, gpu_id
        weights = sorted(bundled.FOLDER.glob("*.npz"))
        self._weights = list(map(file_digest, weights))
        self.fingerprint = digest(self._weights, digest_of(gold), digest_of(named))
        tokens = [token for sentence in gold for token in tokens_of(sentence)]
        readings = Counter((token.form.lower(), bool(token.words)) for token in tokens)
        self._ambiguous = {
            form
            for form, _ in readings
            if min(readings[form, False], readings[form, True]) >= MIN_READINGS
        }

    @cached_property
    def annotator(self) -> "Annotator":
        import torch

        from .teacher import int8, learning
        from .teacher.annotator import Annotator
        from .teacher.encoder import Encoder, units_of

        start = bundled.read()
        encoder = Encoder(start["encoder"], torch.device("cpu" if self.gpu_id < 0 else self.gpu_id))
        if self.int8:
            first = list(map(units_of, self.gold[:_SENTENCES_TO_CALIBRATE]))
            int8.quantize([encoder.model], lambda: encoder(first))

        def adapted(head: str, learn: Any, sentences: list[Sentence]) -> dict[str, Any]:
            sample = spread(sentences, MAX_WORDS)
            n_epochs = round(WORDS_TO_ADAPT / sum(len(sentence.words) for sentence in sample))
            schedule = learning.Schedule(
                min(max(n_epochs, EPOCHS[0]), EPOCHS[1]), BATCH_WORDS, LEARN_RATE
            )
            given = encoder, [sample] if head == "syntax" else sample, start[head], schedule
            inputs = self._weights, digest_of(sample), schedule, self.int8
            return self.stages.run(f"teacher of {head}", inputs, lambda at: learn(*given, at))

        syntax, entities = adapted("syntax", learning.learn_syntax, self.gold), start["entities"]
        if self.named:
            entities = adapted("entities", learning.learn_entities, self.named)
        return Annotator(encoder, syntax, entities)

    def label(
        self, draft: CoreAnnotator, rules: Boundaries, passages: Sequence[str]
    ) -> list[list[Sentence]]:
        """`draft` finds the words, and the sentences where the rules aren't sure of them."""
        by_passage = []
        for passage in passages:
            guessed = to_sentences(draft.parse_text([Document(passage)], "paragraphs"))
            by_passage.append(rules.resplit(list(map(tokens_of, guessed))))
        texts = [tokens for own in by_passage for tokens in own]
        sentences = list(map(sentence_of, texts))
        vectors = self.annotator.encode(sentences)
        expansions = {rule.text: rule for rule in draft.tokenizer.expansions}  # type: ignore[union-attr]
        doubtful = self._ambiguous & expansions.keys()
        chosen = [n for n, own in enumerate(texts) if any(t.form.lower() in doubtful for t in own)]
        given = [sentences[n] for n in chosen], [vectors[n] for n in chosen]
        for number, answers in zip(chosen, self.annotator.multiword_tokens(*given), strict=True):
            tokens, unit = texts[number], 0
            for place, token in enumerate(tokens):
                if token.form.lower() in doubtful and not token.is_spelled:
                    words = (
                        expansions[token.form.lower()].apply(token.form) if answers[unit] else ()
                    )
                    tokens[place] = token._replace(words=tuple(words))
                unit += len(token.words) if token.is_spelled else 1
            sentences[number] = sentence_of(tokens)
        self.annotator.add_syntax(sentences, vectors)
        self.annotator.add_entities(sentences, vectors)
        found = iter(sentences)
        return [[next(found) for _ in own] for own in by_passage]


def with_entities(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Those whose entities are known, unless none has any."""
    known = [sentence for sentence in sentences if entity_tags(sentence) is not None]
    return known if any(any(entity_tags(sentence) or ()) for sentence in known) else []
