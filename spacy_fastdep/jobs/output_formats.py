"""The output formats: writing a shard's part, and joining the parts."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import IO, Any

import numpy
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..annotations import Parsed
from ..files.compression import COMPRESSORS
from ..formats import parquet
from ..formats.conllu.writer import write_conllu
from ..pipeline.docs import docbin
from ..pipeline.docs.reader import DocWords
from ..pipeline.docs.writer import DocWriter
from .recipe import Recipe
from .shards import Shard

# In an ID: whatever would end the comment, or be lost from its ends.
_UNSAFE = re.compile(r"[\\\x00-\x1f\x7f]|[^\S ]|^ | $")
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@contextmanager
def compressed(out: IO[bytes], compression: str | None) -> Iterator[Any]:
    if compression is None:
        yield out
        return
    module = COMPRESSORS[f".{compression}"]
    # At their default levels, gzip and xz take longer than parsing.
    if compression == "gz":
        stream = module.GzipFile("", "wb", compresslevel=3, fileobj=out, mtime=0)
    else:
        stream = module.open(out, "wb", **{"preset": 1} if compression == "xz" else {})
    with stream:
        yield stream


def write_part(parsed: Parsed, shard: Shard, output_format: str, out: IO[bytes]) -> None:
    if output_format == "conllu":
        headers = _headers(parsed, shard.kind)
        write_conllu(parsed, out.write, headers, shard.id_prefix.encode(), shard.first_sentence)
    elif output_format == "jsonl":
        for row in _rows(parsed):
            line = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
            if any(chr(code) in line for code in _LINE_ENDS):
                line = line.translate(_LINE_ENDS)
            out.write(f"{line}\n".encode())
    elif output_format == "parquet":
        parquet.write_rows(_rows(parsed), out)
    else:
        out.write(DocBin(docbin.ATTRIBUTES, store_user_data=True, docs=_docs(parsed)).to_bytes())


def join(parts: Iterable[bytes], recipe: Recipe, out: IO[bytes]) -> None:
    if recipe.output_format == "parquet":
        parquet.join(parts, out)
    elif recipe.output_format == "spacy":
        docbin.join_docbins((DocBin().from_bytes(part) for part in parts), out, with_user_data=True)
    else:
        # Compressed streams can be joined end to end too.
        for part in parts:
            out.write(part)


def _headers(parsed: Parsed, kind: str) -> list[bytes]:
    if kind == "paragraphs":
        return [b"# newpar\n" * document.is_first_part for document in parsed.documents]
    if kind in ("sentences", "tokens"):
        return [b""] * len(parsed.documents)
    ids = (_UNSAFE.sub(_escape, document.id or "") for document in parsed.documents)
    return [f"# newdoc id = {one}\n".encode() if one else b"# newdoc\n" for one in ids]


def _escape(found: re.Match) -> str:
    return {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}.get(
        found[0], f"\\u{ord(found[0]):04X}"
    )


def _character_spans(parsed: Parsed) -> Iterator[tuple[slice, numpy.ndarray]]:
    """Each document's words, and their places in its text."""
    continuations = numpy.flatnonzero(numpy.frombuffer(parsed.data, "uint8") & 0xC0 == 0x80)
    starts = numpy.array([0, *parsed.ends[:-1]])
    spans, starts = (at - continuations.searchsorted(at) for at in (parsed.spans, starts))
    for (first, end), start in zip(pairwise(parsed.bounds), starts, strict=False):
        yield slice(first, end), spans[first:end] - start


def _rows(parsed: Parsed) -> Iterator[dict[str, Any]]:
    parses, relations = parsed.parses, numpy.array(parsed.relations, object)
    upos, xpos = numpy.array(parsed.tags, object).reshape(-1, 2).T
    for document, (words, spans) in zip(parsed.documents, _character_spans(parsed), strict=True):
        text, (starts, ends) = document.text, spans.T.tolist()
        yield {
            "id": document.id,
            "text": text,
            "words": [text[start:end] for start, end in zip(starts, ends, strict=True)],
            "offsets": starts,
            "upos": upos[parses.tags[words]].tolist(),
            "xpos": xpos[parses.tags[words]].tolist(),
            "heads": (parses.heads[words] - words.start).tolist(),
            "deprels": relations[parses.labels[words]].tolist(),
            "sentence_starts": (parses.starts[words] == 1).nonzero()[0].tolist(),
        }


def _docs(parsed: Parsed) -> Iterator[Doc]:
    """With whitespace tokens where spaCy's tokenizer has them."""
    vocab, writer = Vocab(), DocWriter(parsed.relations[1:], parsed.tags, arcs_cross=True)
    for document, (words, spans) in zip(parsed.documents, _character_spans(parsed), strict=True):
        text, tokens, spaces, positions, done = document.text, [], [], [], 0
        for start, end in spans.tolist():
            if start > done:
                tokens.append(text[done:start])
                spaces.append(False)
            positions.append(len(tokens))
            tokens.append(text[start:end])
            spaces.append(text[end : end + 1] == " ")
            done = end + spaces[-1]
        rest = [text[done:]] if done < len(text) else []
        doc = Doc(vocab, tokens + rest, spaces + [False] * len(rest), user_data={"id": document.id})
        starts, tags, heads, labels = (column[words] for column in parsed.parses[:4])  # type: ignore[index]
        parses = type(parsed.parses)(starts, tags, heads - words.start, labels, None)
        read = DocWords(None, numpy.array(positions, "int32"), [0, len(positions)])  # type: ignore[arg-type]
        writer.write([doc], read, parses, True, False)
        yield doc
