"""The spaCy config that a recipe works from."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.util import dot_to_object, load_model_from_config, registry
from thinc.api import Config

from ..errors import UserError
from ..files.lines import checked_lines, read_lines
from ..pipeline.loading import fast_parsers
from ..storage.settings import MAIN_V1, Settings
from .recipe import Recipe, bundled_configs

MIN_STEPS, MAX_DECAY_FACTOR = 200, 4
# Fine-tuning starts near a good model, so it takes fewer and smaller steps.
FINE_TUNING_SHARE = 0.25
# A warm-up may take this share of a shortened run, even if it took less of the whole one.
WARM_UP_SHARE = 0.1
SEGMENTER_WIDTH = 24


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
def reported_errors() -> Iterator[None]:
    """Around building from a config, which can name any registered function."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"cannot train with the config: {str(error).strip()}") from None


def parser_name(config: Config) -> str | None:
    components = config.get("components", {}).items()
    names = (name for name, block in components if dict(block).get("factory") == "fast_dep")
    return next(names, None)


def set_language(config: Config, lang: str) -> None:
    # spaCy's default may need another library, as it does for Japanese, and ours replaces it.
    rules = {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}
    try:
        spacy.blank(lang, config={"nlp": rules})
    except ImportError as error:
        cause = "spaCy doesn't know it" if "E048" in str(error) else str(error).strip()
        raise UserError(f"cannot use the language {lang!r} ({cause}): try --lang xx") from None
    config["nlp"] = rules | config["nlp"] | {"lang": lang}


def set_vectors(config: Config, vectors: str | None) -> None:
    if vectors:
        config["paths"]["vectors"] = config.setdefault("initialize", {})["vectors"] = vectors


def set_architecture(config: Config, settings: Settings) -> None:
    """A pipeline of one component, for a base model's weights to be loaded into."""
    name, model = parser_name(config), {"@architectures": MAIN_V1, **settings.to_json()}
    model["words"]["pretrained"] = False
    config["components"] = {name: {"factory": "fast_dep", "pretrained": None, "model": model}}
    config["nlp"]["pipeline"] = [name]
    if settings.reads_doc_tags:
        config["corpora"]["dev"]["with_tags"] = True


def checked_pipeline(config: Config, max_steps: int, is_student: bool) -> Language:
    """An untrained one. Building it finds the config's faults before any long work."""
    with reported_errors():
        set_steps(config := config.copy(), max_steps)
        nlp = load_model_from_config(config, auto_fill=True)
        training = registry.resolve(
            nlp.config.interpolate()["training"], schema=ConfigSchemaTraining
        )
    if is_student and not is_packed(nlp):
        raise UserError(
            "a student's pipeline must hold fast_dep alone and use spacy_fastdep.Corpus.v1, and "
            "can't read outside tags, a tok2vec or pretrained vectors"
        )
    if is_student and training["max_steps"] < 1:
        raise UserError("a student needs training.max_steps, or --max-steps")
    return nlp


def is_packed(nlp: Language) -> bool:
    """Whether it can learn from the packed corpus, which is far quicker than Examples are."""
    config, settings = nlp.config.interpolate(), fast_parsers(nlp)[0].settings
    is_plain = settings.reads_only_words and not settings.words.pretrained
    is_ours = train_reader(config).get("@readers") == "spacy_fastdep.Corpus.v1"
    is_whole = config["training"]["accumulate_gradient"] == 1
    return len(nlp.pipeline) == 1 and is_plain and is_ours and is_whole


def train_reader(config: Config) -> dict[str, Any]:
    return dot_to_object(config, config["training"]["train_corpus"])


def fit_to_data(config: Config, n_words: int, recipe: Recipe) -> None:
    """Scales a config that has a [scaling] block, and then follows the recipe's own steps."""
    training = config["training"]
    with reported_errors():
        if "scaling" in config:
            ratio = n_words / config["scaling"]["words"]
            if recipe.base:
                _slow_down(training["optimizer"])
                steps = scaled_steps(config, n_words, FINE_TUNING_SHARE)
            elif recipe.is_distilled and ratio > 1:
                _scale_to_silver(config, ratio)
                steps = 0
            else:
                steps = scaled_steps(config, n_words)
                _decay_more(training["optimizer"], ratio)
            set_steps(config, recipe.max_steps or steps)
            # The saved config has been scaled, and must not be scaled again.
            del config["scaling"]
        else:
            set_steps(config, recipe.max_steps)
    if recipe.entities:
        training.setdefault("score_weights", {})["ents_f"] = 0.1


def scaled_steps(config: Config, n_words: int, share: float = 1.0) -> int:
    """Small treebanks want more passes and large ones fewer, hence the square root."""
    training = config["training"]
    steps = share * training["max_steps"] * math.sqrt(n_words / config["scaling"]["words"])
    unit = training["eval_frequency"] if steps > training["eval_frequency"] else MIN_STEPS
    return unit * max(round(steps / unit), 1)


def _decay_more(optimizer: dict[str, Any], ratio: float) -> None:
    """A small treebank is soon learned by heart. The papers' optimizers stay as published."""
    if ratio < 1 and optimizer.get("@optimizers") == "spacy_fastdep.Muon.v1":
        optimizer["L2"] = round(optimizer.get("L2", 0.0) * min(ratio**-0.5, MAX_DECAY_FACTOR), 4)


def _slow_down(optimizer: dict[str, Any]) -> None:
    if isinstance(optimizer["learn_rate"], dict):
        optimizer["learn_rate"]["initial_rate"] *= FINE_TUNING_SHARE
    else:
        optimizer["learn_rate"] *= FINE_TUNING_SHARE


def _scale_to_silver(config: Config, ratio: float) -> None:
    """More text is met fewer times, so it wants less regularising, and it allows larger batches."""
    training = config["training"]
    training["max_steps"] = int(round(training["max_steps"] * ratio**0.25, -2))
    training["batcher"]["size"] = int(round(training["batcher"]["size"] * ratio**0.25, -2))
    training["optimizer"]["L2"] = round(training["optimizer"]["L2"] / ratio**0.5, 4)
    model = config["components"][parser_name(config)]["model"]
    if model.get("tags", {}).get("source", "tagger") == "tagger":
        # With embeddings of its own, the segmenter can go on learning after the rest has stopped.
        window = model.setdefault("window", {})
        window["segmenter_embed_width"] = window.get("segmenter_embed_width") or SEGMENTER_WIDTH
    for block in [training, *(block for block in model.values() if isinstance(block, dict))]:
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
