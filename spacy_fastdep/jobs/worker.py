"""Parsing one shard, in whichever process."""

import io
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from ..annotations import Annotations, Document
from ..api import open_annotator
from ..errors import FileError, UserError
from ..files.compression import compressed
from ..files.faults import Faults
from ..files.lines import content_suffix, with_encoding_advice
from ..formats.conllu import reader as conllu_reader
from ..formats.conllu.conversion import (
    FILLED,
    FILLED_ON_REQUEST,
    as_own_document,
    fill_sentences,
    from_sentences,
)
from ..formats.conllu.rows import read_rows, write_rows
from ..formats.conllu.sentence import Sentence
from ..formats.paragraphs import pieces
from ..formats.records import BadRecord, Chunk, Record, decoded, json_object
from ..runtime.annotator import Annotator, CoreAnnotator
from ..runtime.engine.cpu.runner import choose_kernel
from ..storage.folders import fingerprint
from . import output_formats
from .recipe import Recipe, RunOptions
from .shards import Shard

_loading = threading.Lock()


@dataclass
class Tally:
    n_sentences: int = 0
    n_words: int = 0
    n_empty: int = 0  # documents that the output can't hold
    warnings: list[str] = field(default_factory=list)
    # Each has the keys source, line, cause, unit and record.
    skipped: list[dict[str, Any]] = field(default_factory=list)


def job_annotator(recipe: Recipe, options: RunOptions) -> Annotator:
    """Loads the model once a process."""
    with _loading:
        given = options.model, options.threads, options.gpu_id, recipe.tokenizer, recipe.beam
        return _load(given, recipe.model_fingerprint, choose_kernel())


@lru_cache(maxsize=1)
def _load(given: tuple, wanted: str, kernel: str) -> Annotator:
    annotator, model = open_annotator(*given), given[0]
    if fingerprint(model) != wanted:
        raise UserError(f"the model {model} differs from the one that this job started with")
    return annotator


def parse_shard(shard: Shard, recipe: Recipe, options: RunOptions, out: IO[bytes]) -> Tally:
    work = _Work(shard.loaded(), recipe, options)
    write = work.reparse if shard.kind == "conllu" else work.parse
    with compressed(out, recipe.compression) as stream:
        if recipe.output_format == "conllu" and shard.id_prefix and shard.first_sentence == 1:
            # Or its sentences would fall under the last document of the input before it.
            write(start := io.BytesIO())
            stream.write(as_own_document(start.getvalue(), shard.label))
        else:
            write(stream)
    return work.tally


class _Work(Faults):
    def __init__(self, shard: Shard, recipe: Recipe, options: RunOptions) -> None:
        self.shard, self.recipe, self.tally = shard, recipe, Tally()
        super().__init__(options.skip_bad, self.tally.warnings.append)
        self.annotator = job_annotator(recipe, options)
        self.choice, self.lines, self.n_threads = recipe.field_choice, list[str](), options.threads
        self.first_line = 1  # of CoNLL-U

    def parse(self, out: IO[bytes]) -> None:
        to_conllu, shard = self.recipe.output_format == "conllu", self.shard
        documents = self._documents(shard.label if shard.id_prefix or not to_conllu else None)
        if to_conllu:
            self.tally.n_empty = sum(
                one.is_first_part for one in documents if not one.text or one.text.isspace()
            )
        elif any(
            len(one.text) > self.annotator.max_length or not one.is_first_part & one.is_last_part
            for one in documents
        ):
            documents = [row for document in documents for row in self._rows(document)]
        parsed = self.annotator.parse_text(documents, shard.kind)
        output_formats.write_part(parsed, shard, self.recipe, out, self.n_threads)
        self._count(parsed)

    def _documents(self, source: str | None) -> list[Document]:
        chunk = self.shard.content
        if isinstance(chunk, Chunk) and (texts := chunk.texts(self.shard.kind)) is not None:
            numbered = enumerate(texts, chunk.n_before + 1)
            return [Document(text, str(number), True, True, source) for number, text in numbered]
        documents = []
        for record in self.shard.records():
            try:
                text, name, is_first, is_last, _, part, kept = self._document(record)
                documents.append(Document(text, name, is_first, is_last, source, part, kept))
            except BadRecord as fault:
                content = record.content if isinstance(record.content, bytes) else b""
                text = fault.text or content.decode(errors="surrogateescape")
                self._set_aside(record.line, str(fault), "record", text)
        return documents

    def _rows(self, document: Document) -> Iterator[Document]:
        """A row or a Doc of any length would take too much memory, here and for its reader."""
        # Paragraphs come cut and numbered.
        is_cut = self.shard.kind == "paragraphs"
        texts = [document.text] if is_cut else pieces(document.text, self.annotator.max_length)
        for part, text in enumerate(texts, document.part):
            yield Document(text, document.id, True, True, self.shard.label, part, document.kept)

    def _document(self, record: Record) -> Document:
        if isinstance(record.content, BadRecord):
            raise record.content
        if isinstance(record.content, Document):
            return record.content
        if self.shard.kind == "jsonl":
            return self.choice.document(json_object(record.content), record.number)
        return Document(decoded(record.content).strip(), str(record.number))

    def reparse(self, out: IO[bytes]) -> None:
        """CoNLL-U keeps its words and sentences."""
        self.first_line, _, content = (self.shard.records() or [Record(1, 0, b"")])[0]
        if isinstance(content, BadRecord):
            self._set_aside(self.first_line, str(content), "sentence", "")
        data = content if isinstance(content, bytes) else b""
        to_conllu = self.recipe.output_format == "conllu"
        filled = FILLED + FILLED_ON_REQUEST if self.recipe.fill else FILLED
        if to_conllu and isinstance(self.annotator, CoreAnnotator):
            if (rows := read_rows(data) if _is_text(data) else None) is None:
                data = "".join(one.to_conllu() for one in self._sentences(data)).encode()
                rows = read_rows(data, is_mended=True)
            assert rows is not None
            parsed = self.annotator.parse_spans(data, rows.spans, rows.starts, self.recipe.fill)
            write_rows(data, rows, parsed, filled, out.write)
        else:
            sentences = list(self._sentences(data))
            parsed = self.annotator.parse_words(from_sentences(sentences, self.shard.label))
            fill_sentences(sentences, parsed, filled)
            if to_conllu:
                out.write("".join(sentence.to_conllu() for sentence in sentences).encode())
            else:
                parsed.columns |= from_sentences(sentences).columns
                output_formats.write_part(parsed, self.shard, self.recipe, out, self.n_threads)
        self._count(parsed)

    def bad(self, error: FileError) -> None:
        """A fault in CoNLL-U, whose whole sentence is set aside."""
        lines = self.lines
        first = last = error.line - self.first_line
        while first and lines[first - 1].strip():
            first -= 1
        while last < len(lines) and lines[last].strip():
            last += 1
        self._set_aside(error.line, error.cause, "sentence", "\n".join(lines[first:last]))

    def warn(self, error: FileError) -> None:
        cause = with_encoding_advice(error.cause, self.recipe.encoding)
        super().warn(FileError(error.source, error.line, cause))

    def _sentences(self, data: bytes) -> Iterator[Sentence]:
        text, source = data.decode(errors="surrogateescape"), self.shard.source
        self.lines = [line.lstrip("\ufeff") for line in text.split("\n")]
        return conllu_reader.parse_conllu(
            self.lines,
            source,
            self,
            one_root=False,
            is_ddr=content_suffix(Path(source)) in conllu_reader.DDR_SUFFIXES,
            first_line=self.first_line,
        )

    def _set_aside(self, line: int, cause: str, unit: str, record: str) -> None:
        source, cause = self.shard.source, with_encoding_advice(cause, self.recipe.encoding)
        if not self.skip:
            raise FileError(source, line, cause, "row" if self.shard.kind == "parquet" else "line")
        fault = {"source": source, "line": line, "cause": cause, "unit": unit, "record": record}
        self.tally.skipped.append(fault)

    def _count(self, parsed: Annotations) -> None:
        self.tally.n_sentences, self.tally.n_words = parsed.n_sentences, parsed.n_words


def _is_text(data: bytes) -> bool:
    try:
        decoded(data)
    except BadRecord:
        return False
    return True
