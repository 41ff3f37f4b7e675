"""Between CoNLL-U sentences and spaCy Docs."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotations import Document
from ...formats.conllu.conversion import FILLED, FILLED_ON_REQUEST, fill_sentences, to_sentences
from ...formats.conllu.entities import entity_tags
from ...formats.conllu.sentence import (
    LEMMA,
    Sentence,
    arcs_of,
    features_of,
    tag_pairs,
    value_of,
    words_and_spaces,
)
from .conversion import from_docs


def unparsed_doc(vocab: Vocab, sentence: Sentence, with_tags: bool = False) -> Doc:
    """The sentence's words, marked as one sentence."""
    words, spaces = words_and_spaces(sentence)
    tags = _tags([sentence]) if with_tags else {}
    return Doc(vocab, words, spaces, sent_starts=[i == 0 for i in range(len(words))], **tags)


def gold_docs(vocab: Vocab, sentences: Iterable[Sentence], per_doc: int) -> Iterator[Doc]:
    """Annotated Docs of up to `per_doc` sentences.

    A sentence with a missing head stands alone, since spaCy derives boundaries from heads.
    """
    group: list[Sentence] = []
    for sentence in sentences:
        is_partial = None in arcs_of(sentence)[0]
        if is_partial and group:
            yield _gold_doc(vocab, group)
            group = []
        group.append(sentence)
        if is_partial or len(group) == per_doc:
            yield _gold_doc(vocab, group)
            group = []
    if group:
        yield _gold_doc(vocab, group)


def _gold_doc(vocab: Vocab, sentences: list[Sentence]) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    heads: list[int] = []
    deps: list[str] = []
    rows = [row for sentence in sentences for row in sentence.words]
    for sentence in sentences:
        own_heads, relations = arcs_of(sentence)
        heads += [len(words) + (i if head is None else head) for i, head in enumerate(own_heads)]
        deps += relations
        forms, follows = words_and_spaces(sentence)
        words += forms
        spaces += follows
    tree: dict = {"heads": heads, "deps": deps}
    if not any(deps):
        tree = {"sent_starts": [True] + [False] * (len(words) - 1)}
    if any(found := list(map(entity_tags, sentences))):
        tree["ents"] = [
            tag
            for sentence, tags in zip(sentences, found, strict=True)
            for tag in ([tag or "O" for tag in tags] if tags else [None] * len(sentence.words))
        ]
    return Doc(
        vocab,
        words,
        spaces,
        lemmas=[value_of(row[LEMMA]) for row in rows],
        morphs=list(map(features_of, rows)),
        **_tags(sentences),
        **tree,
    )


def _tags(sentences: list[Sentence]) -> dict:
    upos, xpos = zip(*(pair for one in sentences for pair in tag_pairs(one)), strict=True)
    return {"pos": list(upos), "tags": list(xpos)}


def fill_predictions(sentence: Sentence, doc: Doc) -> None:
    """Write the tree of `doc`, which has the sentence's words, and the columns that it lacks."""
    parsed = from_docs([Document(doc.text)], [[doc]], are_given=True)
    fill_sentences([sentence], parsed, FILLED + FILLED_ON_REQUEST)


def sentences_of(doc: Doc) -> Iterator[Sentence]:
    """A parsed Doc's sentences, without whitespace tokens, which CoNLL-U can't hold."""
    return to_sentences(from_docs([Document(doc.text)], [[doc]]))
