"""A model's scores on a treebank, and its speed there."""

import time

from .annotations import Document
from .formats.conllu.conversion import to_sentences
from .formats.conllu.sentence import Sentence
from .opening import Setup, open_annotator
from .pipeline.docs.conllu import fill_predictions, unparsed_doc
from .pipeline.loading import load_pipeline, needs_tags
from .progress import say
from .treebanks.raw_text import raw_paragraphs
from .treebanks.scoring import Tally, score


def score_from_words(
    model: str, threads: int, beam: int | None, gold: list[Sentence]
) -> tuple[dict[str, Tally], float]:
    nlp = load_pipeline(model, threads, beam=beam)
    if with_tags := needs_tags(nlp):
        say("This model reads outside tags, so it is given the file's.")
    docs = [unparsed_doc(nlp.vocab, sentence, with_tags) for sentence in gold]
    started = time.perf_counter()
    docs = list(nlp.pipe(docs))
    speed = sum(map(len, docs)) / (time.perf_counter() - started)
    parsed = [sentence.untagged() for sentence in gold]
    for sentence, doc in zip(parsed, docs, strict=True):
        fill_predictions(sentence, doc)
    given = ["Tokens", "Sentences", "Words", *(["UPOS", "XPOS"] if with_tags else [])]
    metrics = score(gold, parsed).metrics
    return {name: tally for name, tally in metrics.items() if name not in given}, speed


def score_from_text(
    model: str, threads: int, beam: int | None, gold: list[Sentence], gpu_id: int = -1
) -> tuple[dict[str, Tally], float]:
    annotator = open_annotator(model, Setup(threads, gpu_id, beam=beam))
    documents = list(map(Document, raw_paragraphs(gold)))
    # The first call loads the tokenizer.
    annotator.parse_text([Document("")], "paragraphs")
    started = time.perf_counter()
    parsed = annotator.parse_text(documents, "paragraphs")
    speed = parsed.n_words / (time.perf_counter() - started)
    return score(gold, to_sentences(parsed), complete=True).metrics, speed
