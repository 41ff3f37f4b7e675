"""Writing a `.spacy` file without holding its tokens in memory, as `DocBin` does."""

import tempfile
import zlib
from collections.abc import Iterable
from typing import IO

import numpy
import srsly
from spacy.tokens import Doc, DocBin

from ..errors import UserError

_ATTRIBUTES = ["ORTH", "LEMMA", "MORPH", "POS", "TAG", "HEAD", "DEP", "SENT_START"]
# msgpack's markers for a small map, and for 32-bit counts of bytes and of list items.
_MAP, _BYTES, _LIST = 0x80, b"\xc6", b"\xdd"


def write_docbin(docs: Iterable[Doc], out: IO[bytes]) -> None:
    """The Docs carry no categories or span groups, and know their spaces."""
    strings: set[str] = set()
    compressor, n_docs = zlib.compressobj(), 0

    def emit(data: bytes) -> None:
        out.write(compressor.compress(data))

    with (
        tempfile.TemporaryFile() as tokens,
        tempfile.TemporaryFile() as spaces,
        tempfile.TemporaryFile() as lengths,
    ):
        one = DocBin(_ATTRIBUTES)
        for doc in docs:
            one = DocBin(_ATTRIBUTES, docs=[doc])
            tokens.write(one.tokens[0].tobytes())
            spaces.write(one.spaces[0].tobytes())
            lengths.write(numpy.int32(len(doc)).tobytes())
            strings |= one.strings
            n_docs += 1
        whole = {"version": one.version, "attrs": one.attrs, "strings": sorted(strings)}
        spooled = {"tokens": tokens, "spaces": spaces, "lengths": lengths}
        repeated: dict[str, list] = {
            "cats": one.cats,
            "flags": one.flags,
            "span_groups": one.span_groups,
        }
        emit(bytes([_MAP + len(whole) + len(spooled) + len(repeated)]))
        for key, value in whole.items():
            emit(srsly.msgpack_dumps(key) + srsly.msgpack_dumps(value))
        for key, spool in spooled.items():
            if spool.tell() >= 2**31:
                raise UserError("a .spacy file holds at most 33 million words: convert in parts")
            emit(srsly.msgpack_dumps(key) + _BYTES + spool.tell().to_bytes(4, "big"))
            spool.seek(0)
            while data := spool.read(1 << 20):
                emit(data)
        for key, values in repeated.items():
            emit(srsly.msgpack_dumps(key) + _LIST + n_docs.to_bytes(4, "big"))
            emit(b"".join(map(srsly.msgpack_dumps, values)) * n_docs)
    out.write(compressor.flush())
