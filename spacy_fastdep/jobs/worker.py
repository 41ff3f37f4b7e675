"""Parsing one shard, in whichever process."""

import io
import threading
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

from ..annotations import Annotations, Document, Texts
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
from ..formats.records import BadRecord, Chunk, Record, decoded
from ..languages.choice import ENGLISH, choose
from ..languages.codes import code_of, no_model
from ..opening import Setup, open_any
from ..pretrained import DEFAULTS
from ..runtime.annotator import Annotator, CoreAnnotator
from ..runtime.by_language import ByLanguage, with_all_columns
from ..runtime.engine.cpu.runner import choose_kernel
from ..storage.folders import fingerprint
from . import output_formats
from .recipe import JobRecipe, RunOptions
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
    # Documents by the language of their model, and by one with no model that they seem to quote.
    languages: dict[str, int] = field(default_factory=dict)
    quoted: dict[str, int] = field(default_factory=dict)


def job_annotator(recipe: JobRecipe, options: RunOptions) -> Annotator | ByLanguage:
    """Loads the model once a process."""
    with _loading:
        choices = recipe.tokenizer, recipe.beam, recipe.probabilities
        setup = Setup(options.threads, options.gpu_id, *choices)
        return _load(options.model, setup, recipe.model_fingerprint, choose_kernel())


@lru_cache(maxsize=1)
def _load(model: str, setup: Setup, wanted: str, kernel: str) -> Annotator | ByLanguage:
    annotator = open_any(model, setup)
    if fingerprint(model) != wanted:
        raise UserError(f"the model {model} differs from the one that this job started with")
    return annotator


def parse_shard(shard: Shard, recipe: JobRecipe, options: RunOptions, out: IO[bytes]) -> Tally:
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
    def __init__(self, shard: Shard, recipe: JobRecipe, options: RunOptions) -> None:
        self.shard, self.recipe, self.tally = shard, recipe, Tally()
        super().__init__(options.skip_bad, self.tally.warnings.append)
        self.annotator = job_annotator(recipe, options)
        self.choice, self.lines, self.n_threads = recipe.field_choice, list[str](), options.threads
        self.first_line = 1  # of CoNLL-U
        self.records: list[Record] = []  # of the documents, if they were read one by one

    def parse(self, out: IO[bytes]) -> None:
        to_conllu, shard, annotator = (
            self.recipe.output_format == "conllu",
            self.shard,
            self.annotator,
        )
        documents = self._documents(shard.label if shard.id_prefix or not to_conllu else None)
        langs: list[str] = []
        if isinstance(annotator, ByLanguage):
            documents, langs = self._with_languages(documents)
        if to_conllu:
            self.tally.n_empty = sum(
                one.is_first_part for one in documents if not one.text or one.text.isspace()
            )
        elif any(
            len(one.text) > annotator.max_length or not one.is_first_part & one.is_last_part
            for one in documents
        ):
            rows = [list(self._rows(document)) for document in documents]
            documents = list(chain.from_iterable(rows))
            langs = [lang for lang, own in zip(langs, rows, strict=False) for _ in own]
        if isinstance(annotator, ByLanguage):
            parsed = annotator.parse_text(documents, shard.kind, langs)
        else:
            parsed = annotator.parse_text(documents, shard.kind)
        output_formats.write_part(parsed, shard, self.recipe, out, self.n_threads)
        self._count(parsed)

    def _documents(self, source: str | None) -> list[Document]:
        chunk = self.shard.content
        if isinstance(chunk, Chunk) and (texts := chunk.texts(self.shard.kind)) is not None:
            numbered = enumerate(texts, chunk.n_before + 1)
            return [Document(text, str(number), True, True, source) for number, text in numbered]
        documents, self.records = [], []
        for record in self.shard.records():
            try:
                document = self.shard.document(record, self.choice)
                documents.append(Document(*document[:4], source, *document[5:]))
                self.records.append(record)
            except BadRecord as fault:
                self._set_record_aside(record, str(fault), fault.text)
        return documents

    def _with_languages(self, documents: list[Document]) -> tuple[list[Document], list[str]]:
        """Those whose languages have models, and those languages."""
        assert self.shard.languages
        given = [one.lang and code_of(one.lang) for one in documents] if self.choice.lang else []
        langs, quoted = choose(Texts.of(one.text for one in documents), self.shard.languages, given)
        if not DEFAULTS.keys() >= set(langs):
            records, kept = self.records or self.shard.records(), []
            for number, (document, lang) in enumerate(zip(documents, langs, strict=True)):
                # A text with no words needs no model.
                if lang in DEFAULTS or not document.text.strip():
                    kept.append((document, lang if lang in DEFAULTS else ENGLISH))
                else:
                    self._set_record_aside(records[number], no_model(lang), document.text)
            documents, langs = [one for one, _ in kept], [lang for _, lang in kept]
            self.tally.skipped.sort(key=itemgetter("line"))
        firsts = (lang for one, lang in zip(documents, langs, strict=True) if one.is_first_part)
        self.tally.languages, self.tally.quoted = dict(Counter(firsts)), dict(quoted)
        return documents, langs

    def _set_record_aside(self, record: Record, cause: str, text: str) -> None:
        content = record.content if isinstance(record.content, bytes) else b""
        self._set_aside(
            record.line, cause, "record", content.decode(errors="surrogateescape") or text
        )

    def _rows(self, document: Document) -> Iterator[Document]:
        """A row or a Doc of any length would take too much memory, here and for its reader."""
        # Paragraphs come cut and numbered.
        is_cut = self.shard.kind == "paragraphs"
        texts = [document.text] if is_cut else pieces(document.text, self.annotator.max_length)
        for part, text in enumerate(texts, document.part):
            yield Document(text, document.id, True, True, self.shard.label, part, document.kept)

    def reparse(self, out: IO[bytes]) -> None:
        """CoNLL-U keeps its words and sentences."""
        self.first_line, _, content = (self.shard.records() or [Record(1, 0, b"")])[0]
        if isinstance(content, BadRecord):
            self._set_aside(self.first_line, str(content), "sentence", "")
        data = content if isinstance(content, bytes) else b""
        to_conllu = self.recipe.output_format == "conllu"
        filled = FILLED + FILLED_ON_REQUEST if self.recipe.fill else FILLED
        annotator = self.annotator
        if isinstance(annotator, ByLanguage):
            annotator, data = self._for_treebank(annotator, data)
        if to_conllu and isinstance(annotator, CoreAnnotator) and not self.recipe.probabilities:
            if (rows := read_rows(data) if _is_text(data) else None) is None:
                data = "".join(one.to_conllu() for one in self._sentences(data)).encode()
                rows = read_rows(data, is_mended=True)
            assert rows is not None
            parsed = annotator.parse_spans(data, rows.spans, rows.starts, self.recipe.fill)
            write_rows(data, rows, parsed, filled, out.write)
        else:
            sentences = list(self._sentences(data))
            parsed = annotator.parse_words(from_sentences(sentences, self.shard.label))
            fill_sentences(sentences, parsed, filled)
            if to_conllu:
                out.write("".join(sentence.to_conllu() for sentence in sentences).encode())
            else:
                parsed.columns |= from_sentences(sentences).columns
                if self.recipe.chooses_models:
                    parsed = with_all_columns(parsed)
                output_formats.write_part(parsed, self.shard, self.recipe, out, self.n_threads)
        self._count(parsed)

    def _for_treebank(self, models: ByLanguage, data: bytes) -> tuple[Annotator, bytes]:
        """A CoNLL-U file has one language. If that has no model, none of `data` is left."""
        assert self.shard.languages
        if (lang := self.shard.languages.main) in DEFAULTS:
            return models.of(lang), data
        for sentence in self._sentences(data):
            self._set_aside(sentence.line, no_model(lang), "sentence", sentence.to_conllu().strip())
        return models.of(ENGLISH), b""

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
