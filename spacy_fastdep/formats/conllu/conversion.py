"""Between annotations and CoNLL-U, as text or as sentences."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy

from ...annotations import (
    COLUMNS,
    PROBABILITY_KEY,
    ROOT,
    Annotations,
    Column,
    Document,
    Surface,
    Texts,
    as_decimals,
    encoded,
)
from ...errors import UserError
from ...threads import in_order
from ..field_choice import as_string
from . import sentence as conllu
from .sentence import BLANK, DEPREL, DEPS, HEAD, ID, LEMMA, MISC, Sentence, spaced
from .writer import Writer

# What a parse fills in where CoNLL-U input has a blank. In the other columns `_` may be meant.
FILLED = ("upos", "xpos")
FILLED_ON_REQUEST = ("lemmas", "feats")
_SENTENCES_A_WRITE = 512
# In MISC, by an arc's probability.
_REPLACED = BLANK, PROBABILITY_KEY
# In a comment: whatever would end it, or be lost from its ends.
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f]|[^\S ]|^ | $")


def write_conllu(
    annotations: Annotations,
    write: Callable[[bytes], object],
    layout: str = "lines",
    id_prefix: str = "",
    first_sentence: int = 1,
    n_threads: int = 1,
) -> None:
    """`layout` is the input format, which says what kind of thing each document is."""
    assert annotations.surface
    documents = annotations.surface.documents
    if isinstance(documents, Texts) and layout == "lines" and not documents.ids:
        headers = [f"# newdoc id = {number + 1}\n" for number in range(len(documents))]
        ends_text = [True] * len(documents)
    else:
        headers = [_header(document, layout) for document in documents]
        ends_text = [document.is_last_part for document in documents]
    if annotations.langs:
        langs = annotations.langs.strings()
        headers = [f"{own}# lang = {lang}\n" for own, lang in zip(headers, langs, strict=True)]
    writer = Writer(annotations, headers, ends_text, id_prefix.encode())
    firsts = numpy.flatnonzero(annotations.starts == 1)[::_SENTENCES_A_WRITE].tolist()
    tasks = [
        partial(writer.sentences, *words, first_sentence + number * _SENTENCES_A_WRITE)
        for number, words in enumerate(pairwise([*firsts, annotations.n_words]))
    ]
    for text in in_order(tasks, n_threads):
        write(text)


def _header(document: Document, layout: str) -> str:
    if layout == "paragraphs":
        return "# newpar\n" if document.is_first_part else ""
    if layout in ("sentences", "tokens"):
        return ""
    if document.id and document.id.isalnum() and not (document.source or document.kept):
        return f"# newdoc id = {document.id}\n"
    header = _comment("newdoc id", document.id) or "# newdoc\n"
    header += _comment("source", document.source)
    for name, value in document.kept.items():
        header += _comment(escaped(name).replace("=", "\\u003D"), as_string(value))
    return header


def _comment(key: str, value: str | None) -> str:
    return f"# {key} = {escaped(value)}\n" if value else ""


def as_own_document(data: bytes, source: str) -> bytes:
    """The start of a file's CoNLL-U, made to open a document if it doesn't already."""
    if not data or re.match(rb"(#.*\n|\n)*?#[ \t]*newdoc\b", data):
        return data
    return (_comment("newdoc id", source) + _comment("source", source)).encode() + data


def escaped(text: str) -> str:
    names = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
    return _UNSAFE.sub(lambda found: names.get(found[0], f"\\u{ord(found[0]):04X}"), text)


def to_sentences(annotations: Annotations) -> Iterator[Sentence]:
    """Without comments."""
    parts: list[bytes] = []
    write_conllu(annotations, parts.append)
    for block in b"".join(parts).decode().split("\n\n")[:-1]:
        yield Sentence([line.split("\t") for line in block.split("\n") if line[0] != "#"])


def from_words(
    sentences: Sequence[tuple[Sequence[str], Sequence[bool]]],
    ids: Sequence[str | None],
    source: str | None = None,
) -> Annotations:
    """Each sentence's words and the spaces after them, as a document that is yet to be parsed."""
    documents, sizes, gaps = [], list[int](), list[bool]()
    for (words, spaces), name in zip(sentences, ids, strict=True):
        spaces = [*spaces[:-1], False][: len(words)]
        text = spaced(zip(words, spaces, strict=True))
        documents.append(Document(text, name, source=source))
        sizes += [len(word.encode()) for word in words]
        gaps += spaces
    lengths = numpy.array(sizes, "int32")
    firsts = numpy.cumsum(lengths + gaps, dtype="int32") - lengths - numpy.array(gaps, "int32")
    bounds = [0, *accumulate(len(words) for words, _ in sentences)]
    starts = numpy.full(len(sizes) + 1, -1, "int8")
    starts[bounds] = 1
    data, ends = encoded(document.text for document in documents)
    spans = numpy.stack([firsts, firsts + lengths], axis=1)
    surface = Surface(documents, data, ends, spans, numpy.ones(len(sizes), bool))
    heads = numpy.arange(len(sizes), dtype="int32")
    return Annotations(bounds, starts[:-1], heads, {}, surface=surface)


def from_sentences(sentences: Sequence[Sentence], source: str | None = None) -> Annotations:
    """A document for each sentence, with its words and their columns, but not its tree."""
    ids = [sentence.id or f"line-{sentence.line}" for sentence in sentences]
    given = from_words(list(map(conllu.words_and_spaces, sentences)), ids, source)
    rows = [row for sentence in sentences for row in sentence.words]
    tags = [pair for sentence in sentences for pair in conllu.tag_pairs(sentence)]
    given.columns = {
        "upos": Column.of(upos for upos, _ in tags),
        "xpos": Column.of(xpos for _, xpos in tags),
        "lemmas": Column.of(conllu.value_of(row[LEMMA]) for row in rows),
        "feats": Column.of(map(conllu.features_of, rows)),
    }
    return given


def fill_sentences(
    sentences: Sequence[Sentence], parsed: Annotations, filled: Sequence[str] = FILLED
) -> None:
    """Replace their trees with those of `parsed`, which has the same words, and fill in blanks.

    The enhanced graph, which is DEPS and the empty nodes, goes with the old tree.
    """
    rows = [row for sentence in sentences for row in sentence.words]
    if len(rows) != parsed.n_words:
        raise UserError("the pipeline merges or splits tokens, so it can't keep the given words")
    lengths = [len(sentence.words) for sentence in sentences]
    firsts = numpy.repeat([0, *accumulate(lengths)][:-1], lengths)
    heads = numpy.where(parsed.heads == numpy.arange(len(rows)), 0, parsed.heads - firsts + 1)
    relations = parsed.columns["deprels"].strings()
    for row, head, relation in zip(rows, heads.tolist(), relations, strict=True):
        row[HEAD], row[DEPREL], row[DEPS] = str(head), relation if head else ROOT, BLANK
    for sentence in sentences:
        sentence.rows = [row for row in sentence.rows if "." not in row[ID]]
    if parsed.probabilities is not None:
        for row, value in zip(rows, as_decimals(parsed.probabilities).strings(), strict=True):
            others = [one for one in row[MISC].split("|") if one.partition("=")[0] not in _REPLACED]
            row[MISC] = "|".join([f"{PROBABILITY_KEY}={value}", *others])
    for name in parsed.columns.keys() & filled:
        at = conllu.COLUMNS.index(COLUMNS[name].conllu)
        for row, value in zip(rows, parsed.columns[name].strings(), strict=True):
            if row[at] == BLANK and value:
                row[at] = " ".join(value.split())
