"""How `train` and `distill` end: the steps after the network is trained, or an interruption."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import count
from pathlib import Path

from spacy.language import Language

from .. import pretrained
from ..files.outputs import output_pipeline
from ..formats.conllu.sentence import Sentence
from ..pipeline.callbacks import trained_parsers, tune_thresholds
from ..pipeline.component import FastDependencyParser
from ..pipeline.sentences import parse_sentences
from ..progress import say
from ..storage.parts import PRUNING
from ..training.gold import GoldSentence, from_conllu
from ..treebanks.scoring import score
from .last_parts import LastParts
from .train_config import bundled_configs

MAX_PRUNING_LOSS = 0.3


def finish(nlp: Language, train: list[Sentence], dev: list[Sentence]) -> None:
    """`train` is the treebank or, for a student that had none, a sample of its teacher's parses."""
    paragraphs: list[list[GoldSentence]] = []
    for sentence in dev:
        if sentence.opens_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(from_conllu(sentence))
    for parser in trained_parsers(nlp):
        parser.trainable = parser.trainable.without_parts(PRUNING).rounded()
    tune_thresholds(nlp, paragraphs)
    for parser in trained_parsers(nlp):
        if parser.core.lowers_arcs:
            _settle_lowering(nlp, parser, dev)
        if parser.settings.encoder.kind != "tok2vec":
            _settle_pruning(nlp, parser, train, dev)
        parts = LastParts(nlp, parser, train)
        parts.add_repairs()
        parts.add_morphology()


def _settle_lowering(nlp: Language, parser: FastDependencyParser, dev: list[Sentence]) -> None:
    """Keep pseudo-projective decoding only if it helps on the dev data."""
    lowering, lowered = parser.trainable, _las(nlp, dev)
    parser.trainable = lowering.without_lowering()
    without = _las(nlp, dev)
    say(f"Dev LAS is {lowered:.2f} with crossing arcs restored, and {without:.2f} without.")
    if lowered >= without:
        parser.trainable = lowering


def _settle_pruning(
    nlp: Language, parser: FastDependencyParser, train: list[Sentence], dev: list[Sentence]
) -> None:
    whole, before = parser.trainable, _las(nlp, dev)
    LastParts(nlp, parser, train).add_pruning()
    if (loss := before - _las(nlp, dev)) > MAX_PRUNING_LOSS:
        say(f"The model is left unpruned, since pruning would cost {loss:.2f} LAS on the dev data.")
        parser.trainable = whole


def _las(nlp: Language, dev: list[Sentence]) -> float:
    return score(dev, parse_sentences(nlp, map(deepcopy, dev))).metrics["LAS"].f1


def named_files(config: str, model: str | None) -> list[Path]:
    """Those of a config and a model that are the user's files, and not bundled."""
    named = [(config, bundled_configs()), (model, pretrained.LANGUAGES)]
    return [Path(name) for name, bundled in named if name and name not in bundled]


@contextmanager
def kept_if_interrupted(output: Path, best: Callable[[], Language | None]) -> Iterator[None]:
    """On Ctrl-C or SIGTERM, save `best()` under a new name beside `output`, which is left alone."""
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        say("Interrupted: looking for the best checkpoint. Interrupt again to give it up.")
        if (nlp := best()) is None:
            say("Nothing had been trained yet.")
            raise
        names = (f"{output.resolve()}.interrupted{f'-{n}' * (n > 1)}" for n in count(1))
        folder = next(path for path in map(Path, names) if not path.exists())
        with output_pipeline(folder, overwrite=False) as draft:
            nlp.to_disk(draft)
        say(f"Saved the best checkpoint so far to {folder}")
        raise
