"""An input, and the shards that it is cut into."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from ..annotations import Document
from ..errors import UserError
from ..files.checksums import Checksum
from ..files.lines import STDIN
from ..files.locations import FileFacts, Location
from ..formats.field_choice import FieldChoice
from ..formats.records import BadRecord, Chunk, Record, decoded, json_object
from ..languages.choice import Survey
from .ledger import key


class Source(NamedTuple):
    name: str  # for messages
    location: Location | None  # None for standard input
    facts: FileFacts | None = None  # from before it was read
    id_prefix: str = ""  # for its sentences, where it shares an output
    label: str = STDIN  # its path below the folder that holds all the inputs
    is_beside_fields: bool = False  # whether another input has the fields that the user named

    @property
    def is_stream(self) -> bool:
        """Whether it can be read only once."""
        return self.location is None or (not self.facts and self.location.is_stream())

    @property
    def size(self) -> int:
        return self.facts.size if self.facts else 0

    @property
    def tag(self) -> str:
        return self.facts.tag if self.facts else ""

    def digest(self, checksum: Checksum | None = None) -> str:
        """Reads the file, unless its store has a tag for it or its `checksum` is known."""
        assert self.location
        with self.read_errors():
            return self._with_suffixes(self.tag or str(checksum or self.location.checksum()))

    def digest_in_format_1(self) -> str:
        location: Any = self.location
        if location.is_local:
            return self.digest()
        with self.read_errors():
            return self._with_suffixes(location.ask(location.fs.ukey, location.path))

    def _with_suffixes(self, content: str) -> str:
        """They decide how the content is read."""
        assert self.location
        return "".join([content, *Path(self.location.name).suffixes[-2:]])

    def changed(self) -> UserError:
        return UserError(f"{self.name} changed while it was being read")

    def require_unchanged(self) -> None:
        if self.location and self.location.facts() != self.facts:
            raise self.changed()

    @contextmanager
    def read_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(f"cannot read {self.name}: {error.strerror or error}") from None


# For CoNLL-U there is one record, of many sentences. A function reads the content in the worker.
Content = list[Record] | Chunk | Callable[[], list[Record] | Chunk]


class Shard(NamedTuple):
    source: str
    label: str
    kind: str  # an input format
    content: Content
    id_prefix: str
    first_sentence: int  # above that of any sentence before it
    share: float  # of the source, for showing progress
    notes: list[str]  # about the source, for the user
    languages: Survey | None = None  # of the source, if models are chosen by language

    def loaded(self) -> "Shard":
        return self._replace(content=self.content()) if callable(self.content) else self

    def records(self) -> list[Record]:
        content = self.content() if callable(self.content) else self.content
        return content.records(self.kind) if isinstance(content, Chunk) else content

    def document(self, record: Record, choice: FieldChoice) -> Document:
        """Raises a BadRecord."""
        if isinstance(record.content, BadRecord):
            raise record.content
        if isinstance(record.content, Document):
            return record.content
        if self.kind == "jsonl":
            return choice.document(json_object(record.content), record.number)
        return Document(decoded(record.content).strip(), str(record.number))

    def digest(self) -> str:
        """Of all that its part depends on in the source. It must be loaded."""
        content = self.content
        data, *place = content if isinstance(content, Chunk) else [repr(content).encode()]
        about = self.kind, self.first_sentence, self.notes, self.languages
        return key([Checksum().after(data), place, *about])
