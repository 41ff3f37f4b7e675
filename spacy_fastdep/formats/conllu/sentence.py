"""A CoNLL-U sentence, held as the strings of its columns so that nothing is lost."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
BLANK = "_"
NO_SPACE = "SpaceAfter=No"

Row = list[str]


class SurfaceToken(NamedTuple):
    """A stretch of the text: one word, or a multiword token such as French "du"."""

    form: str
    space_after: bool
    words: list[Row]
    is_multiword: bool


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
        """A copy for a model to fill in."""
        rows = [[*row[:UPOS], BLANK, BLANK, *row[XPOS + 1 :]] for row in self.rows]
        return Sentence(rows, [*self.comments], self.source, self.line)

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
        return "".join(token.form + " " * token.space_after for token in self.tokens())

    def to_conllu(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "\n"])


def base_relation(deprel: str) -> str:
    return deprel.partition(":")[0]
