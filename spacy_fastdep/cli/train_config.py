"""The config that `train` and `distill` work from."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

import spacy
from thinc.api import Config

from ..errors import UserError
from ..files.lines import checked_lines, read_lines

# A bundled config's max_steps suits a treebank of this many words.
REFERENCE_WORDS = 200_000
MIN_STEPS = 200
# Fine-tuning starts near a good model, so it takes fewer and smaller steps.
FINE_TUNING_SHARE = 0.25
# A warm-up may take this share of a shortened run, even if it took less of the whole one.
WARM_UP_SHARE = 0.1


def bundled_configs() -> dict[str, Any]:
    files = resources.files("spacy_fastdep.configs").iterdir()
    return {file.name.removesuffix(".cfg"): file for file in files if file.name.endswith(".cfg")}


def read_config(name: str) -> Config:
    """`name` is a bundled config's, or a path."""
    source = bundled_configs().get(name, Path(name))
    if name in bundled_configs() and Path(name).is_file():
        raise UserError(
            f"{name!r} is both a file here and a bundled config: write ./{name} for the file, or "
            "rename it"
        )
    try:
        text = "\n".join(checked_lines(read_lines(source), str(source)))
        config = Config().from_str(text, interpolate=False)
    except UserError as error:
        names = ", ".join(sorted(bundled_configs()))
        raise UserError(f"{error}. The bundled configs are {names}") from None
    except Exception as error:  # configparser, confection and JSON each have their own
        raise UserError(f"{source} is not a spaCy config: {str(error).strip()}") from None
    if parser_name(config) is None:
        raise UserError(f'{source} has no component with factory = "fast_dep"')
    for section in ("paths", "nlp", "training"):
        config.setdefault(section, {})
    return config


@contextmanager
def reported_errors(name: str) -> Iterator[None]:
    """Around building from a config, which can name any registered function."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"cannot train with the config {name}: {str(error).strip()}") from None


def parser_name(config: Config) -> str | None:
    components = config.get("components", {}).items()
    names = (name for name, block in components if dict(block).get("factory") == "fast_dep")
    return next(names, None)


def set_language(config: Config, lang: str, learns_tokenizer: bool = False) -> None:
    # spaCy's default may need another library, as it does for Japanese, and ours replaces it.
    rules = {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}} if learns_tokenizer else {}
    try:
        spacy.blank(lang, config={"nlp": rules})
    except ImportError as error:
        cause = "spaCy doesn't know it" if "E048" in str(error) else str(error).strip()
        raise UserError(f"cannot use the language {lang!r} ({cause}): try --lang xx") from None
    config["nlp"] = rules | config["nlp"] | {"lang": lang}


def scale_steps(config: Config, n_words: int, is_fine_tuning: bool) -> int:
    """Small treebanks want more passes and large ones fewer, hence the square root."""
    training = config["training"]
    steps = training["max_steps"] * math.sqrt(n_words / REFERENCE_WORDS)
    if is_fine_tuning:
        steps *= FINE_TUNING_SHARE
        optimizer = training["optimizer"]
        if isinstance(optimizer["learn_rate"], dict):
            optimizer["learn_rate"]["initial_rate"] *= FINE_TUNING_SHARE
        else:
            optimizer["learn_rate"] *= FINE_TUNING_SHARE
    unit = training["eval_frequency"] if steps > training["eval_frequency"] else MIN_STEPS
    return unit * max(round(steps / unit), 1)


def scale_to_silver(config: Config, n_words: int) -> None:
    """More text is met fewer times, so it wants less regularising, and it allows larger batches."""
    training, ratio = config["training"], n_words / REFERENCE_WORDS
    if ratio <= 1:
        set_steps(config, scale_steps(config, n_words, is_fine_tuning=False))
        return
    training["max_steps"] = int(round(training["max_steps"] * ratio**0.25, -2))
    training["batcher"]["size"] = int(round(training["batcher"]["size"] * ratio**0.25, -2))
    training["optimizer"]["L2"] = round(training["optimizer"]["L2"] / ratio**0.5, 4)
    blocks = config["components"][parser_name(config)]["model"].values()
    for block in [training, *(block for block in blocks if isinstance(block, dict))]:
        for rate in ("dropout", "recurrent_dropout", "dropout_floor"):
            if rate in block:
                block[rate] = round(block[rate] / ratio**0.7, 2)


def set_steps(config: Config, steps: int) -> None:
    """Train for this many steps, with the schedules scaled to match. 0 changes nothing."""
    if not steps:
        return
    training, before = config["training"], config.interpolate()["training"]
    training["max_steps"] = steps
    if steps < before.get("eval_frequency", math.inf):
        training["eval_frequency"] = steps
    _scale_schedules(training, before, steps, before.get("max_steps"))


def _scale_schedules(block: dict, values: dict, steps: int, old_steps: int | None) -> None:
    """`values` is the block as it was, with its variables filled in."""
    length = old_steps or values.get("total_steps") or values.get("num_steps") or steps
    for key, value in values.items():
        if isinstance(value, dict) and isinstance(block.get(key), dict):
            _scale_schedules(block[key], value, steps, old_steps)
        elif type(value) is not int or block.get(key) == "${training.max_steps}":
            continue
        elif key in ("total_steps", "num_steps"):
            block[key] = max(round(value * steps / length), 1)
        elif key == "warmup_steps":
            block[key] = min(
                value, int(steps * max(value / length if value < length else 0, WARM_UP_SHARE))
            )
