"""The record that parsers fill and writers read.

Documents hold sentences, sentences hold surface tokens, and tokens hold words, as in CoNLL-U. Every
array has an entry for each word, and the words of all the documents lie end to end.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy


class ColumnSpec(NamedTuple):
    conllu: str  # the CoNLL-U column or, after "MISC:", the key in MISC
    spacy: str  # the attribute of a token


# Each key is also the field's name in JSONL, Parquet and Arrow.
COLUMNS = {
    "upos": ColumnSpec("UPOS", "POS"),
    "xpos": ColumnSpec("XPOS", "TAG"),
    "deprels": ColumnSpec("DEPREL", "DEP"),
    "lemmas": ColumnSpec("LEMMA", "LEMMA"),
    "feats": ColumnSpec("FEATS", "MORPH"),
    "entities": ColumnSpec("MISC:NE", "ENT_TYPE"),  # such as B-PERSON and I-PERSON
}
ROOT = "root"
# The name of an arc's probability as a field, and in CoNLL-U's MISC.
PROBABILITY, PROBABILITY_KEY = "arc_prob", "ArcProb"
# Text, which may lie in another library's memory.
Utf8 = bytes | memoryview


class PackedStrings(Sequence[str]):
    """Strings end to end in UTF-8, for a column that has too many to make an object of each.

    Those of a column are never empty, and their only whitespace is the space.
    """

    def __init__(self, data: bytes, offsets: numpy.ndarray) -> None:
        self.data, self.offsets = data, offsets  # int32, with one more than there are strings

    @classmethod
    def of(cls, strings: Iterable[str]) -> "PackedStrings":
        data, ends = encoded(strings)
        return cls(data, numpy.array([0, *ends], "int32"))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(at := range(len(self))[index], range):
            return [self[one] for one in at]
        return self.data[self.offsets[at] : self.offsets[at + 1]].decode()

    def __iter__(self) -> Iterator[str]:
        return (self.data[start:end].decode() for start, end in pairwise(self.offsets.tolist()))


class Column(NamedTuple):
    """A string for each word, held as an index into `values`. "" means that there is none."""

    codes: numpy.ndarray  # int32
    values: Sequence[str]

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Column":
        indices: dict[str, int] = {}
        codes = [indices.setdefault(string, len(indices)) for string in strings]
        return cls(numpy.array(codes, "int32"), list(indices))

    def strings(self) -> list[str]:
        if len(self.codes) < len(self.values):
            return [self.values[code] for code in self.codes.tolist()]
        return numpy.array(list(self.values), object)[self.codes].tolist()


class Document(NamedTuple):
    text: str
    id: str | None = None
    # Plain text's paragraphs may be of any length, so they come in parts.
    is_first_part: bool = True
    is_last_part: bool = True
    source: str | None = None  # its file, below the folder that holds all the inputs
    part: int = 0  # among the pieces of a text that was cut
    kept: Mapping[str, Any] = {}  # the record's other fields, by their names in the output
    lang: str | None = None  # as the input gives it, or once it has been chosen

    def in_one_line(self) -> "Document":
        """A paragraph as it is written out. Only the segmenter reads its line breaks."""
        return self._replace(text=self.text.replace("\n", " ")) if "\n" in self.text else self


class Texts(Sequence[Document]):
    """Documents that have only a text and an ID, which by default is their number from 1. No object
    is made for one until it is asked for."""

    def __init__(self, data: Utf8, ends: numpy.ndarray, ids: Sequence[str] = ()) -> None:
        self.data, self.ends, self.ids = data, ends, ids  # `ends` are int32

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        data, ends = encoded(texts)
        return cls(data, numpy.array(ends, "int32"))

    def __reduce__(self) -> tuple:
        return Texts, (bytes(self.data), self.ends, self.ids)

    def __len__(self) -> int:
        return len(self.ends)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(at := range(len(self))[index], range):
            return [self[one] for one in at]
        return Document(self.bytes_of(at).decode(), self.ids[at] if self.ids else str(at + 1))

    def bytes_of(self, number: int) -> bytes:
        return bytes(self.data[self.ends[number - 1] if number else 0 : self.ends[number]])

    def take(self, numbers: numpy.ndarray) -> "Texts":
        """The texts alone, with no IDs. Neighbours are copied together."""
        edges = numpy.append(0, self.ends)
        starts, ends = edges[numbers], edges[numbers + 1]
        is_apart = starts[1:] != ends[:-1]
        firsts, lasts = starts[numpy.append(True, is_apart)], ends[numpy.append(is_apart, True)]
        runs = zip(firsts.tolist(), lasts.tolist(), strict=True)
        data = b"".join(self.data[start:end] for start, end in runs)
        return Texts(data, (ends - starts).cumsum(dtype="int32"))


class Surface(NamedTuple):
    """The documents' text, and where its tokens and words lie."""

    documents: Sequence[Document]
    data: Utf8  # their texts end to end, in UTF-8
    ends: list[int]  # of each text in `data`
    spans: numpy.ndarray  # int32 (words, 2): each word's first byte, and its end
    token_starts: numpy.ndarray  # bool: false for the later words of a multiword token
    # Words that their token doesn't spell, as with French "du", all have the token's span. This
    # gives their forms, and code 0 for any other word.
    forms: Column | None = None

    def __reduce__(self) -> tuple:
        # `data` may be a view of an Arrow array.
        return Surface, (self.documents, bytes(self.data), *self[2:])


@dataclass(slots=True)
class Annotations:
    bounds: list[int]  # document i has the words bounds[i]:bounds[i + 1]
    starts: numpy.ndarray  # int8: 1 if the word starts a sentence, or else -1
    heads: numpy.ndarray  # int32 indices into the words; a root is its own head
    columns: dict[str, Column]  # by their names in COLUMNS; "deprels" is always there
    probabilities: numpy.ndarray | None = None  # float32, of each word's arc
    # Where the words came from: text, or Docs, in which `positions` gives each word's token.
    surface: Surface | None = None
    positions: numpy.ndarray | None = None
    # For Docs whose tokens are not the model's: the forms of words that share one, or else code 0.
    shared_forms: Column | None = None
    noun_chunks: numpy.ndarray | None = None  # each one's first word and end, once they are found
    source: str | None = None  # of the documents that have none
    lang: str | None = None  # the model's
    langs: Column | None = None  # each document's, if a model was chosen for each

    @property
    def n_sentences(self) -> int:
        return int(numpy.count_nonzero(self.starts == 1))

    @property
    def n_words(self) -> int:
        return self.bounds[-1]


def depths(heads: numpy.ndarray) -> numpy.ndarray:
    """The number of arcs from each word to its root."""
    found = (heads != numpy.arange(len(heads))).astype("int64")
    # Each pass doubles the distance that `heads` spans.
    while (further := found[heads]).any():
        found, heads = found + further, heads[heads]
    return found


def as_decimals(probabilities: numpy.ndarray) -> Column:
    """To three places, for the formats that are text."""
    return Column(numpy.rint(1000 * probabilities).clip(0, 1000).astype("int32"), _decimals())


@cache
def _decimals() -> tuple[str, ...]:
    return tuple(f"{number / 1000:.3f}" for number in range(1001))


def encoded(texts: Iterable[str]) -> tuple[bytes, list[int]]:
    """The texts end to end in UTF-8, and where each ends."""
    parts = [text.encode() for text in texts]
    return b"".join(parts), list(accumulate(map(len, parts)))
