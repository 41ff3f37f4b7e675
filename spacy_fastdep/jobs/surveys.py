"""Finding an input's languages from its first records, whatever shards they fall in."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain

from ..annotations import Document, Texts
from ..errors import FileError
from ..formats.conllu.sentence import FORM
from ..formats.field_choice import FieldChoice
from ..formats.records import BadRecord
from ..languages.choice import MAX_SURVEYED, survey
from ..languages.codes import code_of
from .shards import Shard

# Enough for any survey, and little enough to hold.
_MAX_BYTES = 1 << 19


def surveyed(shards: Iterator[Shard], choice: FieldChoice) -> Generator[Shard, None, None]:
    """The shards of one input, of which the first are held back until its languages are known."""
    held, documents, size, fault = list[Shard](), list[Document](), 0, None

    def is_enough() -> bool:
        return size >= _MAX_BYTES or len(documents) >= MAX_SURVEYED

    try:
        for shard in shards:
            held.append(shard)
            for document, n_bytes in _documents(shard, choice):
                documents.append(document)
                size += n_bytes
                if is_enough():
                    break
            if is_enough():
                break
    except FileError as error:
        # A fault in the shards before it must be reported first.
        fault = error
    given = [one.lang and code_of(one.lang) for one in documents] if choice.lang else []
    found = survey(Texts.of(one.text for one in documents), given)
    for shard in chain(held, shards):
        yield shard._replace(languages=found)
    if fault:
        raise fault


def _documents(shard: Shard, choice: FieldChoice) -> Iterator[tuple[Document, int]]:
    """Each with its size. One that is damaged is empty here, and the job will report it."""
    for record in shard.records():
        if shard.kind == "conllu" and isinstance(record.content, bytes):
            yield from ((Document(text), len(text)) for text in _sentences(record.content))
            continue
        document = Document("")
        with suppress(BadRecord):
            document = shard.document(record, choice)
        yield document, len(document.text) + len(str(document.kept))


def _sentences(data: bytes) -> Iterator[str]:
    words: list[bytes] = []
    for line in chain(data.split(b"\n"), [b""]):
        cells = line.split(b"\t", FORM + 1)
        if len(cells) > FORM and cells[0].isdigit():
            words.append(cells[FORM])
        elif words and not line.strip():
            yield b" ".join(words).decode(errors="ignore")
            words = []
