import gc
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language

from ..errors import UserError
from ..files.faults import Faults
from ..files.outputs import (
    check_output_file,
    check_output_pipeline,
    output_file,
    output_pipeline,
    refuse_inputs_as_outputs,
)
from ..formats.conllu.entities import with_entity_comments
from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence
from ..pipeline.devices import select_device
from ..pipeline.docs.conllu import sentences_of
from ..pipeline.loading import pipeline_language
from ..progress import Meter, Progress, count, reported_faults, say
from ..recipes import passages, teacher_pipeline
from ..recipes.data_split import DataSplit
from ..recipes.labelling import Labelling, batches_by_length, labelling_recipe
from ..recipes.student import Student, agreement, entity_agreement
from ..storage.folders import fingerprint, resolved
from . import train_config
from .finishing import finish, kept_if_interrupted, named_files
from .tokenizer_training import add_tokenizer
from .training_report import say_how_to_load, say_step

# Generous, so that the sampled text holds --max-words in any language.
CHARACTERS_A_WORD = 12
PASSAGES_TO_TIME, SECONDS_TO_TIME = 600, 5
# Sentences or passages that show which labels a source gives.
PROBE_SIZE = 50


@dataclass
class Request:
    output: Path
    teacher: str | None
    texts: list[Path]
    silver: Sequence[Path]
    gold: Path | None
    dev: Path | None
    labelled: Path | None
    lang: str | None
    config: str
    max_words: int
    max_steps: int
    int8: bool
    gpu_id: int
    overwrite: bool
    skip_bad: bool
    beam: int | None = None
    silver_weight: int = 1

    def beside_output(self, suffix: str) -> Path:
        folder = self.output.resolve()
        return folder.with_name(f"{folder.name}.{suffix}")


class TeacherFacts(NamedTuple):
    """What is kept of a teacher once its memory is freed."""

    lang: str | None
    tokenizer_config: dict
    tokenizer: bytes
    words_a_second: float
    timed_texts: list[str]


def run(request: Request) -> None:
    request = replace(request, teacher=request.teacher and resolved(request.teacher))
    _check(request)
    select_device(request.gpu_id)
    config = train_config.read_config(request.config)
    lang = request.lang or (request.teacher and pipeline_language(request.teacher))
    if not lang:
        raise UserError("--lang is needed: a spaCy language code such as fr, or xx for any")
    train_config.set_language(config, lang, learns_tokenizer=bool(request.gold))
    _student(config, request)

    met = None
    with reported_faults(request.skip_bad) as faults:
        data = DataSplit(list(_read(request.dev, faults)))
        if request.dev and not any(any(sentence.heads) for sentence in data.dev):
            raise UserError(f"{request.dev} has no trees to score against")
        data.add_gold(_read(request.gold, faults))
        openings: set[int] = set()
        for path in request.silver:
            sentences = _noting_openings(_read(path, faults), openings)
            _warn_of_scheme(data, head := list(islice(sentences, PROBE_SIZE)), path)
            data.add_silver(chain(head, sentences), request.silver_weight)
        if request.teacher:
            job = Labelling(request.labelled or request.beside_output("silver.conllu"))
            with job.claimed():
                met = _label(request, request.teacher, job, openings, data)
                gc.collect()
                data.add_silver(_read(job.path, faults))
    data.hold_out()
    n_words = data.corpus.n_words
    say(
        f"{count(n_words, 'word')}, of which {data.corpus.bounds[data.n_gold]:,} are "
        f"gold. Left out {count(data.n_in_dev, 'sentence')} found in the dev data, and "
        f"{count(data.n_repeated, 'repeat')}."
    )

    if request.config in train_config.bundled_configs():
        train_config.scale_to_silver(config, n_words)
    if met and met.lang == lang:
        config["nlp"]["tokenizer"] = met.tokenizer_config
    student = _student(config, request)
    if met and met.lang == lang:
        student.nlp.tokenizer.from_bytes(met.tokenizer)  # type: ignore[union-attr]
    with output_pipeline(request.output, request.overwrite) as draft:
        with kept_if_interrupted(request.output, lambda: student.best(data.dev)):
            _train(student, data)
            add_tokenizer(student.nlp, data.gold)
            finish(student.nlp, data.treebank, data.dev)
        student.nlp.to_disk(draft)
    held_out = request.beside_output("held-out.conllu")
    with output_file(held_out, overwrite=True) as out:
        out.writelines(sentence.to_conllu().encode() for sentence in data.held_out)
    say(f"Saved the student to {request.output}, and the held-out sentences to {held_out}")
    _report(student.nlp, data.held_out, met)
    say_how_to_load(request.output)


def _check(request: Request) -> None:
    if bool(request.teacher) != bool(request.texts):
        raise UserError("--teacher and --text each need the other")
    if not request.teacher and not request.silver:
        raise UserError("give --teacher and --text, or --silver, or both")
    if not request.teacher and (request.int8 or request.labelled or request.beam):
        raise UserError("--beam, --int8 and --labelled need --teacher")
    if request.int8 and request.gpu_id >= 0:
        raise UserError("--int8 is for the CPU: leave it or --gpu-id out")
    check_output_pipeline(request.output, request.overwrite)
    held_out = request.beside_output("held-out.conllu")
    labelled = (request.labelled or request.beside_output("silver.conllu")).resolve()
    read = [*request.texts, *request.silver, request.gold, request.dev]
    refuse_inputs_as_outputs(
        [*read, *named_files(request.config, request.teacher)],
        [request.output, held_out, labelled if request.teacher else None],
    )
    if request.output.resolve() in labelled.parents or labelled == held_out:
        raise UserError(f"--labelled can't be {labelled}: name a file outside the student's own")
    if labelled.suffix.lower() != ".conllu":
        raise UserError(f"--labelled must name an uncompressed .conllu file, not {labelled.name}")
    check_output_file(held_out, request.overwrite)


def _student(config: train_config.Config, request: Request) -> Student:
    with train_config.reported_errors(request.config):
        config = config.copy()
        train_config.set_steps(config, request.max_steps)
        return Student(config)


def _warn_of_scheme(data: DataSplit, sentences: Iterable[Sentence], source: object) -> None:
    if labels := data.foreign_labels(sentences):
        say(
            f"warning: {source} gives labels that --gold and --dev lack ({', '.join(labels[:5])}). "
            "A student of two schemes will be poor at both."
        )


def _read(path: Path | None, faults: Faults) -> Iterator[Sentence]:
    if path is None:
        return iter(())
    return Progress(f"Reading {path.name}")(with_entity_comments(read_conllu(path, faults)))


def _noting_openings(sentences: Iterable[Sentence], openings: set[int]) -> Iterator[Sentence]:
    for sentence in sentences:
        openings.add(passages.opening(sentence.text()))
        yield sentence


def _label(
    request: Request, name: str, job: Labelling, openings: set[int], data: DataSplit
) -> TeacherFacts:
    size = max(CHARACTERS_A_WORD * request.max_words, job.bytes_done())
    texts = passages.sample(request.texts, size, openings)
    if not texts:
        raise UserError("the --text files hold no text, or none that --silver lacks")
    nlp = teacher_pipeline.open_teacher(name, request.beam)
    if request.int8:
        teacher_pipeline.quantize(nlp, texts)
    probe = (one for doc in nlp.pipe(texts[:PROBE_SIZE]) for one in sentences_of(doc))
    _warn_of_scheme(data, probe, name)
    recipe = labelling_recipe(name, fingerprint(name), request.int8, request.beam)
    state = job.resume(recipe, texts, request.max_words, request.overwrite)
    if state.n_words:
        say(f"{job.path} has {count(state.n_words, 'word')} from an earlier run.")
    # For the bar alone. A tokenizer finds about a tenth more words than spaces do.
    expected = min(request.max_words, round(1.1 * sum(text.count(" ") + 1 for text in texts)))
    with Meter("Labelling", "words", expected, state.n_words) as meter:
        job.run(nlp, texts, state, request.max_words, meter.add)
    say(f"The teacher's parses are in {job.path}")
    tokenizer = nlp.config["nlp"]["tokenizer"], nlp.tokenizer.to_bytes()  # type: ignore[union-attr]
    return TeacherFacts(nlp.lang, *tokenizer, *_speed(nlp, texts[:PASSAGES_TO_TIME]))


def _speed(nlp: Language, texts: Sequence[str]) -> tuple[float, list[str]]:
    """Words/s without tokenising, and the texts that there was time for."""
    seconds, n_words, timed = 0.0, 0, []
    # Of middling length first, in case time runs out.
    batches = list(batches_by_length(texts))
    for batch in batches[len(batches) // 2 :] + batches[: len(batches) // 2]:
        docs = [nlp.make_doc(texts[index]) for index in batch]
        started = time.perf_counter()
        n_words += sum(map(len, nlp.pipe(docs, batch_size=len(docs))))
        seconds += time.perf_counter() - started
        timed += [texts[index] for index in batch]
        if seconds > SECONDS_TO_TIME:
            break
    return n_words / seconds, timed


def _train(student: Student, data: DataSplit) -> None:
    losses: list[float] = []

    def on_step(step: int, loss: float, las: float | None) -> None:
        losses.append(loss)
        meter.add(1)
        if las is not None:
            say_step(step, sum(losses) / len(losses), las)
            losses.clear()

    with Meter("Training", "steps", student.recipe["max_steps"]) as meter:
        student.train(data, on_step)


def _report(nlp: Language, held_out: list[Sentence], met: TeacherFacts | None) -> None:
    metrics = agreement(nlp, held_out).metrics
    print(f"Agreement with the teacher on {count(metrics['Words'].gold, 'held-out word')}:")
    for name in ("UPOS", "XPOS", "UAS", "LAS"):
        if name in metrics:
            print(f"{name:<10}{metrics[name].f1:>10.2f}")
    if (entities := entity_agreement(nlp, held_out)) is not None:
        print(f"{'Entities':<10}{entities:>10.2f}")
    texts = met.timed_texts if met else [sentence.text() for sentence in held_out]
    # The first pass fills the cache of spellings, as labelling has filled the teacher's.
    speed = [_speed(nlp, texts)[0] for _ in range(2)][-1]
    print(f"Words a second, without tokenising:\n{'student':<10}{speed:>10,.0f}")
    print(f"{'teacher':<10}{f'{met.words_a_second:,.0f}' if met else 'not run':>10}")
