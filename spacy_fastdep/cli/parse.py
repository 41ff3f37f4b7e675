import gc
import os
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from .. import pretrained
from ..errors import UserError
from ..files.lines import STDIN, content_suffix
from ..files.locations import Location
from ..files.outputs import STDOUT, output_stream, refuse_inputs_as_outputs, write_errors
from ..files.urls import locate
from ..formats import parquet
from ..formats.detection import refuse_foreign_name
from ..jobs import executors, folder_state, plan
from ..jobs.cutter import Cutter
from ..jobs.field_checks import with_text_columns
from ..jobs.job import ParsingJob
from ..jobs.ledger import SKIPPED_SUFFIX
from ..jobs.recipe import JobRecipe, RunOptions
from ..jobs.releases import release_of, spacy_version
from ..jobs.shards import Source
from ..jobs.worker import Tally, job_annotator
from ..languages.codes import taken_for_quotations
from ..progress import Meter, count, say
from ..runtime.annotator import CoreAnnotator
from ..runtime.by_language import ByLanguage
from ..storage.folders import fingerprint, package_folder

_NOTES_OF_A_KIND = 3


@dataclass
class Request:
    inputs: Sequence[str]
    output: str | None
    model: str
    tokenizer: str
    fill: bool
    beam: int | None
    input_format: str
    encoding: str | None
    quoting: str
    text_field: str
    id_field: str | None
    lang_field: str | None
    keep_field: Sequence[str]
    probabilities: bool
    output_format: str | None
    layout: str
    compress: str | None
    threads: int
    processes: int
    scheduler: str | None
    shard_size: int
    gpu_id: int
    overwrite: bool
    mix_releases: bool
    skip_bad: bool


def run(request: Request) -> None:
    if request.scheduler and request.processes > 1:
        raise UserError("--scheduler and --processes exclude each other")
    if request.lang_field and request.model != pretrained.AUTO:
        raise UserError(
            "--lang-field chooses a model for each record: leave out --model and --lang"
        )
    name = request.output or STDOUT
    target = None if name == STDOUT else locate(name)
    recipe = _recipe(request)
    inputs = plan.find_inputs(request.inputs, target, say)
    is_folder = target is not None and plan.goes_to_folder(name, target, inputs)
    if is_folder and target and target.size() is not None:
        raise UserError(f"{name} is a file, and several inputs go to a folder or a .conllu file")
    if not is_folder:
        recipe = _for_file(recipe, request, name)
    if recipe.output_format == "parquet":
        parquet.require()
    elif recipe.layout != "documents":
        raise UserError(
            f"--layout {recipe.layout} is for Parquet, and the output is {recipe.output_format}"
        )
    readable = with_text_columns(inputs.sources, recipe, request.skip_bad, say)
    given, inputs = inputs, inputs._replace(sources=readable)
    outputs = plan.folder_outputs(inputs, recipe.suffix) if is_folder else []
    # A worker may have another working folder.
    is_path = not recipe.bundled_model and os.path.exists(request.model)
    is_path = is_path and not package_folder(request.model)
    model = os.path.abspath(request.model) if is_path else request.model
    _refuse_overlap(given, Path(model) if is_path else None, outputs, target)
    options = RunOptions(model, request.threads, request.skip_bad, request.gpu_id)
    # A cluster's GPUs are its workers'.
    annotator = job_annotator(recipe, replace(options, gpu_id=-1) if request.scheduler else options)
    if isinstance(annotator, ByLanguage) and not request.scheduler:
        _open_ahead(annotator, inputs.sources[0], recipe, request)
    # Otherwise every full collection walks spaCy and the vocabulary, and forks copy their pages.
    gc.freeze()
    on_gpu = request.gpu_id >= 0
    recipe = replace(
        recipe, gpu_floats=on_gpu and not isinstance(annotator, CoreAnnotator | ByLanguage)
    )

    sources = plan.sharing_one_output(inputs.sources)
    can_be_reread = not any(source.is_stream for source in sources)
    with (
        executors.workers(request.processes, request.scheduler, on_gpu, say) as workers,
        write_errors(name),
        _Report() as report,
    ):
        job = ParsingJob(recipe, options, workers, report, request.overwrite, request.mix_releases)
        lists = None
        if target and is_folder:
            ledger = folder_state.ledger_for(target)
            job.to_folder(outputs, target, ledger)
            lists = f"the {SKIPPED_SUFFIX} files in {ledger.destination.lists}"
        elif target and can_be_reread and not target.is_stream():
            job.to_file(sources, target.resolved())
            lists = f"{target}{SKIPPED_SUFFIX}"
        else:
            with output_stream(target, request.overwrite) as out:
                job.to_stream(sources, out)
    report.sum_up(lists)


def _open_ahead(models: ByLanguage, source: Source, recipe: JobRecipe, request: Request) -> None:
    """So that forked workers share the likeliest model, and a missing GPU shows before any work."""
    if request.gpu_id >= 0:
        models.of("en")
    elif request.processes > 1 and not source.is_stream:
        with suppress(UserError), closing(Cutter(source, recipe, True).shards()) as shards:
            if (found := next(shards).languages) and found.main in pretrained.DEFAULTS:
                models.of(found.main)


def _recipe(request: Request) -> JobRecipe:
    return JobRecipe(
        model_fingerprint=fingerprint(request.model),
        **release_of(request.model),
        spacy_version=spacy_version(request.model, request.tokenizer),
        tokenizer=request.tokenizer,
        fill=request.fill,
        beam=request.beam,
        layout=request.layout,
        input_format=request.input_format,
        encoding=request.encoding,
        quoting=request.quoting,
        text_field=request.text_field,
        id_field=request.id_field,
        lang_field=request.lang_field,
        probabilities=request.probabilities,
        keep_fields=tuple(dict.fromkeys(request.keep_field)),
        output_format=request.output_format
        or ("conllu" if request.layout == "documents" else "parquet"),
        compression=request.compress,
        shard_bytes=1024 * request.shard_size,
    )


def _for_file(recipe: JobRecipe, request: Request, name: str) -> JobRecipe:
    """With the format and the compression that the output's name asks for."""
    # CoNLL-U is a kind of TSV, for those who ask for it by name.
    if (request.output_format, content_suffix(PurePath(name))) != ("conllu", ".tsv"):
        refuse_foreign_name(PurePath(name), ".conllu, .jsonl, .parquet or .spacy")
    named_format, named_compression = plan.format_of(name)
    for flag, given, named in [
        ("--output-format", request.output_format, named_format),
        ("--compress", request.compress, named_compression),
    ]:
        if given and named and given != named:
            raise UserError(f"{flag} {given} disagrees with the name {name}")
    return replace(
        recipe,
        output_format=named_format or recipe.output_format,
        compression=named_compression or recipe.compression,
    )


def _refuse_overlap(
    inputs: plan.Inputs,
    model: Path | None,
    outputs: list[plan.PlannedOutput],
    target: Location | None,
) -> None:
    files = [target / output.name for output in outputs] or [target] if target else []
    beside = [file.parent / f"{file.name}{SKIPPED_SUFFIX}" for file in files]
    read = [source.location or STDIN for source in inputs.sources]
    refuse_inputs_as_outputs([*read, model], [*files, *beside] or [STDOUT])


class _Report(Meter):
    """The job's progress, by the share of the input's bytes that is done."""

    def __init__(self) -> None:
        super().__init__("Parsing", "words")
        self.n_sentences = self.n_earlier_words = self.n_empty = 0
        self.bytes_left = self.bytes_done = 0.0
        self.skipped: Counter[str] = Counter()
        self.languages, self.quoted = Counter[str](), Counter[str]()
        self.notes: Counter[str | None] = Counter()

    def __enter__(self) -> "_Report":
        return self

    def expect(self, n_bytes: int) -> None:
        self.bytes_left = n_bytes

    def note(self, message: str) -> None:
        say(message)

    def count(self, tally: Tally, n_bytes: float, is_new: bool) -> None:
        for warning in tally.warnings:
            # A folder may have the same note for each of a million files.
            kind = warning.rpartition(": ")[2] if warning.startswith("note: ") else None
            self.notes[kind] += 1
            if kind is None or self.notes[kind] <= _NOTES_OF_A_KIND:
                say(warning)
        for fault in tally.skipped:
            say(f"skipped: {fault['source']}, line {fault['line']}: {fault['cause']}")
            self.skipped[fault["unit"]] += 1
        self.n_empty += tally.n_empty
        self.languages.update(tally.languages)
        self.quoted.update(tally.quoted)
        self.bytes_left -= n_bytes
        if not is_new:
            self.n_earlier_words += tally.n_words
            return
        self.bytes_done += n_bytes
        self.n_sentences += tally.n_sentences
        if self.bytes_done:
            growth = 1 + max(self.bytes_left, 0) / self.bytes_done
            self.total = round((self.done + tally.n_words) * growth)
        self.add(tally.n_words)

    def sum_up(self, lists: str | None) -> None:
        """`lists` says where the skipped records are saved."""
        for kind, number in self.notes.items():
            if kind and number > _NOTES_OF_A_KIND:
                say(f"note: {count(number - _NOTES_OF_A_KIND, 'more file')}: {kind}")
        for unit, number in self.skipped.items():
            say(f"Left out {count(number, f'damaged {unit}')}.")
        if self.skipped and lists:
            say(f"See {lists}")
        if self.n_empty:
            say(f"Left out {count(self.n_empty, 'empty document')}, which CoNLL-U can't hold.")
        for code, number in self.quoted.most_common():
            say(f"note: {taken_for_quotations(code, number)}")
        if self.languages:
            counts = (f"{code} {number:,}" for code, number in self.languages.most_common())
            say(f"Documents in each language: {', '.join(counts)}.")
        if self.n_earlier_words:
            say(f"Kept {count(self.n_earlier_words, 'word')} from an earlier run.")
        seconds = time.perf_counter() - self.started
        say(
            f"Parsed {count(self.n_sentences, 'sentence')}, {count(self.done, 'word')} in "
            f"{seconds:.2f} s ({self.done / seconds:,.0f} words/s), reading and writing included."
        )
