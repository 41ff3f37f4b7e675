"""Any spaCy pipeline that parses, as a teacher."""

import time
from collections.abc import Iterator, Sequence

from spacy.language import Language
from thinc.api import Model

from ..errors import UserError
from ..formats.conllu.entities import ENTITIES_COMMENT
from ..formats.conllu.sentence import Sentence
from ..pipeline.docs.conllu import sentences_of
from ..pipeline.loading import load_pipeline, needs_tags
from .batching import batches

# A student learns nothing of what these set.
_IDLE_FACTORIES = {"textcat", "textcat_multilabel"}
_PASSAGES_TO_CALIBRATE, _PASSAGES_TO_TIME, _SECONDS_TO_TIME = 32, 600, 5
CHARACTERS_A_BATCH = 4000


def open_teacher(name: str, beam: int | None = None) -> Language:
    nlp = load_pipeline(name, beam=beam)
    if needs_tags(nlp):
        raise UserError(f"the teacher {name} reads tags that nothing in its pipeline sets")
    for pipe in nlp.pipe_names:
        if nlp.get_pipe_meta(pipe).factory in _IDLE_FACTORIES:
            nlp.disable_pipe(pipe)
    return nlp


def quantize(nlp: Language, passages: Sequence[str]) -> None:
    """Put the pipeline's PyTorch layers in 8 bits, at scales that suit the first passages."""
    models = [getattr(pipe, "model", None) for _, pipe in nlp.pipeline]
    nodes = [node for model in models if isinstance(model, Model) for node in model.walk()]
    shims = [shim for node in nodes for shim in node.shims]
    modules = [shim._model for shim in shims if hasattr(shim._model, "named_modules")]
    if not modules:
        raise UserError("--int8 is for teachers that run on PyTorch, and this one doesn't")
    from .teacher import int8

    int8.quantize(modules, lambda: list(nlp.pipe(passages[:_PASSAGES_TO_CALIBRATE])))


def label(nlp: Language, passages: Sequence[str]) -> list[list[Sentence]]:
    parsed: list[list[Sentence]] = [[]] * len(passages)
    for batch in batches_by_length(passages):
        docs = nlp.pipe([passages[index] for index in batch], batch_size=len(batch))
        for index, doc in zip(batch, docs, strict=True):
            parsed[index] = list(sentences_of(doc))
            comments = (
                [f"{ENTITIES_COMMENT} model-labelled"] if doc.has_annotation("ENT_IOB") else []
            )
            for sentence in parsed[index]:
                sentence.comments = comments.copy()
    return parsed


def batches_by_length(texts: Sequence[str]) -> Iterator[list[int]]:
    return batches(list(map(len, texts)), CHARACTERS_A_BATCH)


def words_a_second(nlp: Language, passages: Sequence[str]) -> float:
    """Without tokenising."""
    seconds, n_words, texts = 0.0, 0, passages[:_PASSAGES_TO_TIME]
    # Of middling length first, in case time runs out.
    found = list(batches_by_length(texts))
    for batch in found[len(found) // 2 :] + found[: len(found) // 2]:
        docs = [nlp.make_doc(texts[index]) for index in batch]
        started = time.perf_counter()
        n_words += sum(map(len, nlp.pipe(docs, batch_size=len(docs))))
        seconds += time.perf_counter() - started
        if seconds > _SECONDS_TO_TIME:
            break
    return n_words / seconds
