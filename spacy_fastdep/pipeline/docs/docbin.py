"""Writing a `.spacy` file without holding its tokens in memory, as `DocBin` does."""

import tempfile
import zlib
from collections.abc import Iterable
from typing import IO

import numpy
import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...annotations import Annotations
from ...errors import UserError
from .conversion import to_docs

ATTRIBUTES = ["ORTH", "LEMMA", "MORPH", "POS", "TAG", "HEAD", "DEP", "SENT_START"]
_ENTITIES = ["ENT_IOB", "ENT_TYPE"]
# msgpack's markers for a small map, and for 32-bit counts of bytes and of list items.
_MAP, _BYTES, _LIST = 0x80, b"\xc6", b"\xdd"


def write_docbin(docs: Iterable[Doc], out: IO[bytes]) -> None:
    join_docbins((DocBin(ATTRIBUTES + _ENTITIES, docs=[doc]) for doc in docs), out)


def write_annotations(parsed: Annotations, out: IO[bytes]) -> None:
    assert parsed.surface
    docs = to_docs(parsed, Vocab())
    langs = parsed.langs.strings() if parsed.langs else [parsed.lang] * len(docs)
    for doc, document, lang in zip(docs, parsed.surface.documents, langs, strict=True):
        doc.user_data.update(document.kept, id=document.id, source=document.source)
        doc.user_data.update(part=document.part, lang=lang)
    entities = _ENTITIES * ("entities" in parsed.columns)
    out.write(DocBin(ATTRIBUTES + entities, store_user_data=True, docs=docs).to_bytes())


def join_parts(parts: Iterable[bytes], out: IO[bytes]) -> None:
    """Of what `write_annotations` wrote."""
    join_docbins((DocBin().from_bytes(part) for part in parts), out, with_user_data=True)


def join_docbins(bins: Iterable[DocBin], out: IO[bytes], with_user_data: bool = False) -> None:
    """All hold the same attributes. The Docs have no categories or span groups."""
    strings: set[str] = set()
    compressor, n_docs, attributes = zlib.compressobj(), 0, DocBin(ATTRIBUTES).attrs

    def emit(data: bytes) -> None:
        out.write(compressor.compress(data))

    def emit_spool(spool: IO[bytes]) -> None:
        spool.seek(0)
        while data := spool.read(1 << 20):
            emit(data)

    with (
        tempfile.TemporaryFile() as tokens,
        tempfile.TemporaryFile() as spaces,
        tempfile.TemporaryFile() as lengths,
        tempfile.TemporaryFile() as user_data,
    ):
        for one in bins:
            tokens.writelines(array.tobytes() for array in one.tokens)
            spaces.writelines(array.tobytes() for array in one.spaces)
            lengths.write(numpy.array(list(map(len, one.tokens)), "int32").tobytes())
            if with_user_data:
                user_data.writelines(map(srsly.msgpack_dumps, one.user_data))
            strings |= one.strings
            n_docs, attributes = n_docs + len(one), one.attrs
        one = DocBin(ATTRIBUTES, docs=[Doc(Vocab(), ["a"], [False])])
        whole = {"version": one.version, "attrs": attributes, "strings": sorted(strings)}
        spooled = {"tokens": tokens, "spaces": spaces, "lengths": lengths}
        repeated: dict[str, list] = {
            "cats": one.cats,
            "flags": one.flags,
            "span_groups": one.span_groups,
        }
        emit(bytes([_MAP + len(whole) + len(spooled) + len(repeated) + with_user_data]))
        for key, value in whole.items():
            emit(srsly.msgpack_dumps(key) + srsly.msgpack_dumps(value))
        for key, spool in spooled.items():
            if spool.tell() >= 2**31:
                raise UserError("a .spacy file holds at most 33 million words: make several")
            emit(srsly.msgpack_dumps(key) + _BYTES + spool.tell().to_bytes(4, "big"))
            emit_spool(spool)
        if with_user_data:
            emit(srsly.msgpack_dumps("user_data") + _LIST + n_docs.to_bytes(4, "big"))
            emit_spool(user_data)
        for key, values in repeated.items():
            emit(srsly.msgpack_dumps(key) + _LIST + n_docs.to_bytes(4, "big"))
            emit(b"".join(map(srsly.msgpack_dumps, values)) * n_docs)
    out.write(compressor.flush())
