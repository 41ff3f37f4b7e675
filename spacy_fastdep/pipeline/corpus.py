"""A corpus reader that keeps the treebank's own words, and so needs no tokenizer."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from spacy.attrs import DEP, ENT_IOB, ENT_TYPE, HEAD, LEMMA, MORPH, POS, SENT_START, TAG
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Corpus, Example
from spacy.training.corpus import walk_corpus

from ..errors import UserError


def create_corpus_v1(
    path: Path | None, max_sentences: int = 0, with_tags: bool = False
) -> Callable[[Language], Iterator[Example]]:
    """Examples from `.spacy` files, cut into runs of at most `max_sentences` (0: uncut).

    `with_tags` puts the file's tags on the predicted Docs, for models that read outside tags.
    """
    if max_sentences < 0:
        raise UserError(f"max_sentences must be at least 0, not {max_sentences}")

    def read(nlp: Language) -> Iterator[Example]:
        if path is None:
            raise UserError("the corpus has no path: set --paths.train and --paths.dev")
        files = walk_corpus(path, ".spacy") if Path(path).exists() else []
        if not files or files[0].suffix != ".spacy":
            raise UserError(
                f"{path} is no .spacy file, nor a folder of them: "
                "make one with `python -m spacy_fastdep convert`"
            )
        for doc in Corpus(path).read_docbin(nlp.vocab, files):
            for example in _examples(doc, max_sentences):
                if with_tags:
                    tags: Any = example.reference.to_array([POS, TAG])
                    example.predicted.from_array([POS, TAG], tags)
                yield example

    return read


def _examples(doc: Doc, max_sentences: int) -> Iterator[Example]:
    words = [token.text for token in doc]
    spaces = [bool(token.whitespace_) for token in doc]
    cuts = [0]
    if max_sentences:
        cuts = _closed_starts(doc)[::max_sentences]
    if len(cuts) == 1:
        yield Example(Doc(doc.vocab, words, spaces), doc)
        return
    tree = [HEAD, DEP] if doc.has_annotation("DEP") else [SENT_START]
    attributes = [POS, TAG, LEMMA, MORPH, ENT_IOB, ENT_TYPE, *tree]
    columns: Any = doc.to_array(attributes)
    for start, end in zip(cuts, [*cuts[1:], len(doc)], strict=True):
        predicted = Doc(doc.vocab, words[start:end], spaces[start:end])
        yield Example(predicted, predicted.copy().from_array(attributes, columns[start:end]))


def _closed_starts(doc: Doc) -> list[int]:
    """The sentence starts that no arc passes over."""
    arcs_open = [0] * (len(doc) + 1)
    for token in doc:
        arcs_open[min(token.i, token.head.i) + 1] += 1
        arcs_open[max(token.i, token.head.i) + 1] -= 1
    starts, crossing = [], 0
    for token in doc:
        crossing += arcs_open[token.i]
        if token.i == 0 or (token.is_sent_start and not crossing):
            starts.append(token.i)
    return starts
