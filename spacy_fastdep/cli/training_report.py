"""What `train` and `distill` say while they train, and when they end."""

import io
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training.loop import train
from spacy.util import registry

from ..formats.conllu.sentence import Sentence
from ..pipeline.loading import needs_tags
from ..progress import Meter, say
from .evaluate import print_metrics, score_from_text, score_from_words

_METER = "spacy_fastdep.cli.Meter"


def say_step(step: int, loss: float, las: float) -> None:
    say(f"Step {step:,}: loss {loss:.3f}, dev LAS {las:.2f}")


def train_aloud(nlp: Language, folder: Path, gpu_id: int) -> None:
    """Runs spaCy's loop. Its console logger is replaced, as it is silent in a log file."""
    training = nlp.config["training"]
    own = training["logger"]
    if not str(own.get("@loggers")).startswith("spacy.ConsoleLogger.") or own.get("output_file"):
        train(nlp, folder, use_gpu=gpu_id, stdout=sys.stderr)
        return
    n_steps = nlp.config.interpolate()["training"]["max_steps"] or None
    with Meter("Training", "steps", n_steps) as meter:
        last_scored = 0

        def log_step(info: dict[str, Any] | None) -> None:
            nonlocal last_scored
            step = None if info is None else info["step"]
            if step == 0:
                meter.restart_clock()
            else:
                meter.add(1)
            if info and step:
                loss = sum(map(float, info["losses"].values())) / (step - last_scored)
                say_step(step, loss, 100 * (info["other_scores"].get("dep_las") or 0))
                last_scored = step

        def start(*_: object) -> tuple[Callable, Callable]:
            # The loop has read the config by now, and the checkpoints must keep the user's.
            training["logger"] = own
            return log_step, lambda: None

        registry.loggers.register(_METER, func=lambda: start)
        training["logger"] = {"@loggers": _METER}
        # All that the loop itself prints is about its temporary folder.
        train(nlp, folder, use_gpu=gpu_id, stdout=io.StringIO())


def conclude(nlp: Language, output: Path, dev: list[Sentence], gpu_id: int) -> None:
    """The saved pipeline's scores, and how to load it."""
    if any(any(sentence.heads) for sentence in dev):
        if needs_tags(nlp):
            print("Scores on the dev data, from its own words and tags:")
            print_metrics(score_from_words(str(output), 1, None, dev)[0])
        else:
            print("Scores on the dev data, from raw text:")
            print_metrics(score_from_text(str(output), 1, None, dev, gpu_id)[0])
    say_how_to_load(output)


def say_how_to_load(output: Path) -> None:
    path = json.dumps(str(output.absolute()), ensure_ascii=False)
    say(f"Load it with: nlp = spacy.load({path})")
