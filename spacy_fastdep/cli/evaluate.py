import time
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import UserError
from ..files.outputs import STDOUT, refuse_inputs_as_outputs
from ..formats.conllu.reader import read_conllu
from ..formats.conllu.sentence import Sentence
from ..formats.paragraphs import paragraphs
from ..pipeline.docs.conllu import fill_predictions, sentences_of, unparsed_doc
from ..pipeline.loading import load_pipeline, needs_tags
from ..pretrained import DEFAULTS
from ..treebanks.scoring import Report, Tally, score
from .console import Progress, count, printable, reported_faults, say


def run(
    gold_path: Path, model: str | None, raw: bool, system: Path | None, threads: int, skip_bad: bool
) -> None:
    if system and (model or raw or skip_bad):
        raise UserError("--system scores a whole file, so it takes no --model, --raw or --skip-bad")
    refuse_inputs_as_outputs([gold_path, system], [STDOUT])
    with reported_faults(skip_bad) as faults:
        gold = list(Progress("Reading")(read_conllu(gold_path, faults)))
        heads = [head for sentence in gold for head in sentence.heads]
        if heads.count(None) == len(heads):
            raise UserError(f"{gold_path} has no trees to score against")
        if None in heads:
            say(f"UAS and LAS leave out {count(heads.count(None), 'word')} with no gold head.")
        if system:
            report = score(gold, read_conllu(system, faults, one_root=False))
            _print_metrics(report, aligned=True)
            _print_labels(report)
            return
    nlp = load_pipeline(DEFAULTS["en"] if model is None else model, threads)
    parsed, speed = (_from_text if raw else _from_words)(nlp, gold)
    report = score(gold, parsed)
    if needs_tags(nlp):
        for given in ("UPOS", "XPOS"):
            report.metrics.pop(given, None)
    _print_metrics(report, aligned=raw)
    print(f"{'words/s':<10}{speed:>10,.0f}")


def _timed(nlp: Language, docs: list[Doc]) -> tuple[list[Doc], float]:
    started = time.perf_counter()
    docs = list(nlp.pipe(docs))
    return docs, sum(map(len, docs)) / (time.perf_counter() - started)


def _from_words(nlp: Language, gold: list[Sentence]) -> tuple[list[Sentence], float]:
    if with_tags := needs_tags(nlp):
        say("This model reads outside tags, so it is given the file's.")
    docs, speed = _timed(nlp, [unparsed_doc(nlp.vocab, sentence, with_tags) for sentence in gold])
    parsed = [sentence.untagged() for sentence in gold]
    for sentence, doc in zip(parsed, docs, strict=True):
        fill_predictions(sentence, doc)
    return parsed, speed


def _from_text(nlp: Language, gold: list[Sentence]) -> tuple[list[Sentence], float]:
    text = "".join("\n\n" * sentence.opens_paragraph + sentence.text() for sentence in gold)
    docs, speed = _timed(nlp, [nlp.make_doc(part) for part in paragraphs(text.split("\n"))])
    return [sentence for doc in docs for sentence in sentences_of(doc)], speed


def _print_metrics(report: Report, aligned: bool) -> None:
    """Where words may differ between the two sides, each figure is an F1."""
    for name, tally in report.metrics.items():
        if aligned or name not in ("Tokens", "Sentences", "Words"):
            print(f"{name:<10}{tally.f1:>10.2f}")


def _print_labels(report: Report) -> None:
    def rank(entry: tuple[str, Tally]) -> tuple[int, str]:
        return -entry[1].gold, entry[0]

    print(f"\n{'label':<14}{'gold':>8}{'system':>8}{'precision':>11}{'recall':>8}{'F1':>8}")
    for label, tally in sorted(report.by_label.items(), key=rank):
        print(
            f"{printable(label):<14}{tally.gold:>8}{tally.system:>8}"
            f"{tally.precision:>11.2f}{tally.recall:>8.2f}{tally.f1:>8.2f}"
        )
