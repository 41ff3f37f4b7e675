"""A CoNLL-U sentence, held as the strings of its columns so that nothing is lost."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
BLANK = "_"
NO_SPACE = "SpaceAfter=No"

# With CONJ, which is UD version 1's CCONJ.
UD_TAGS = frozenset(
    ["ADJ", "ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON"]
    + ["PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"]
)

Row = list[str]


class SurfaceToken(NamedTuple):
    """A stretch of the text: one word, or a multiword token such as French "du"."""

    form: str
    space_after: bool
    words: list[Row]
    is_multiword: bool


def spaced(tokens: Iterable[tuple[str, bool]]) -> str:
    """The text of some forms, each with whether a space follows it."""
    return "".join(form + (" " if space_after else "") for form, space_after in tokens)


@dataclass
class Sentence:
    rows: list[Row]  # words, multiword ranges and empty nodes
    comments: list[str] = field(default_factory=list)  # each with its "#"
    source: str = ""
    line: int = 0

    @property
    def words(self) -> list[Row]:
        return [row for row in self.rows if row[ID].isdigit()]

    @property
    def heads(self) -> list[int | None]:
        """Counted from 1, with 0 for the root and None where unknown."""
        return [None if row[HEAD] == BLANK else int(row[HEAD]) for row in self.words]

    @property
    def id(self) -> str | None:
        pairs = (comment[1:].partition("=") for comment in self.comments)
        return next((value.strip() for key, _, value in pairs if key.strip() == "sent_id"), None)

    @property
    def opens_paragraph(self) -> bool:
        return any(text[1:].lstrip().startswith(("newpar", "newdoc")) for text in self.comments)

    def untagged(self) -> "Sentence":
        """A copy for a model to fill in, with no lemmas or features either."""
        rows = [[*row[:LEMMA], *[BLANK] * (HEAD - LEMMA), *row[HEAD:]] for row in self.rows]
        return Sentence(rows, [*self.comments], self.source, self.line)

    def unannotated(self) -> "Sentence":
        """A copy with only the words and their spacing."""
        spacing = (NO_SPACE if NO_SPACE in row[MISC].split("|") else BLANK for row in self.rows)
        rows = [
            [*row[:LEMMA], *[BLANK] * (MISC - LEMMA), misc]
            for row, misc in zip(self.rows, spacing, strict=True)
        ]
        return Sentence(rows, [], self.source, self.line)

    def tokens(self) -> Iterator[SurfaceToken]:
        words, covered = self.words, 0
        for row in self.rows:
            first, _, last = row[ID].partition("-")
            if first.isdigit() and int(first) > covered:
                covered = int(last or first)
                space_after = NO_SPACE not in row[MISC].split("|")
                yield SurfaceToken(
                    row[FORM], space_after, words[int(first) - 1 : covered], bool(last)
                )

    def text(self) -> str:
        """The surface text, with its trailing space if it has one."""
        return spaced((token.form, token.space_after) for token in self.tokens())

    def to_conllu(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "\n"])


def base_relation(deprel: str) -> str:
    return deprel.partition(":")[0]


def words_and_spaces(sentence: Sentence) -> tuple[list[str], list[bool]]:
    words, spaces = [], []
    for token in sentence.tokens():
        forms = [word[FORM] for word in token.words]
        words += forms
        # "don't" can be written as "do" + "n't", but "al" is not "a" + "el".
        spaces += ["".join(forms) != token.form] * (len(forms) - 1) + [token.space_after]
    return words, spaces


def arcs_of(sentence: Sentence) -> tuple[list[int | None], list[str]]:
    """Each word's head, as an index, and its relation. The root is its own head, as in a Doc."""
    heads: list[int | None] = []
    relations = []
    for word, (head, row) in enumerate(zip(sentence.heads, sentence.words, strict=True)):
        # A Doc can't hold a head without a label.
        is_unknown = head is None or (head and row[DEPREL] == BLANK)
        heads.append(None if is_unknown else head - 1 if head else word)
        relations.append("" if is_unknown else row[DEPREL] if head else "ROOT")
    return heads, relations


def tag_pairs(sentence: Sentence) -> list[tuple[str, str]]:
    """Each word's UPOS and XPOS, of which either may be ""."""
    # CoNLL-X has a treebank's own tags where CoNLL-U has UPOS.
    return [
        (row[UPOS], value_of(row[XPOS]))
        if row[UPOS] in UD_TAGS
        else ("", value_of(row[XPOS]) or value_of(row[UPOS]))
        for row in sentence.words
    ]


def value_of(column: str) -> str:
    return "" if column == BLANK else column


def in_ud_order(feats: str) -> str:
    """UD sorts features without regard to case, and spaCy with."""
    return "|".join(sorted(feats.split("|"), key=str.lower))


def features_of(row: Row) -> str:
    # CoNLL-X allows bare values, which spaCy's morphology doesn't.
    return row[FEATS] if all(pair.count("=") == 1 for pair in row[FEATS].split("|")) else ""
