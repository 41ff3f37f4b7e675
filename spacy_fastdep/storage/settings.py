"""The choices that make up a model, one class for each block of its config.

`docs/model.md` explains them. The defaults are those of `fast.cfg`.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy

from ..errors import UserError
from ..transitions.slots import SLOT_SETS, Slot, child_columns, tag_columns, word_columns

# The engine's bounds on integer overflow hold up to this width.
MAX_WIDTH = 4096
# In the order of kernels.h.
ACTIVATIONS = ("identity", "quadratic", "cubic", "quartic", "quintic", "sextic")
ACTIVATIONS += ("relu", "tanh", "sigmoid", "tanh-cube")  # type: ignore[assignment]
# A scan is read in four slots, and each turns its units by this many more than the last.
SCAN_SLOTS, TURN = 4, 32
# The greatest size of a scan's state, which is held in 64ths.
SCAN_LIMIT = 127 / 64
MAIN_V1 = "spacy_fastdep.Main.v1"
# In logits: the parser reads a second tag that is at least a twentieth as likely as the best.
RUNNER_UP_MARGIN = 3.0
SPACE_WIDTH = 8
_BEFORE_THEY_EXISTED: dict[str, dict[str, Any]] = {
    "window": {"segmenter_size": 0, "line_breaks": False},
    "classifier": {"smoothing": 0.0},
}


def _rule(default: Any, wanted: str, is_valid: Any) -> Any:
    return field(default=default, metadata={"wanted": wanted, "is_valid": is_valid})


def _whole(default: int, low: int = 1, high: int = MAX_WIDTH, step: int = 1) -> Any:
    allowed = range(low, high + 1, step)
    wanted = f"from {low} to {high}" + (f" in steps of {step}" if step > 1 else "")
    return _rule(default, wanted, lambda value: type(value) is int and value in allowed)


def _real(default: float, below: float = 1) -> Any:
    wanted = f"at least 0 and below {below}"
    return _rule(default, wanted, lambda value: type(value) in (int, float) and 0 <= value < below)


def _choice(default: str, *choices: str) -> Any:
    return _rule(default, f"one of {', '.join(choices)}", lambda value: value in choices)


def _switch(default: bool) -> Any:
    return _rule(default, "true or false", lambda value: isinstance(value, bool))


@dataclass(frozen=True)
class WordSettings:
    width: int = _whole(32)
    dropout_alpha: float = _real(1.5, below=1000)
    dropout_floor: float = _real(0.0)
    pretrained: bool = _switch(False)
    max_pretrained: int = _whole(20_000, high=500_000)


@dataclass(frozen=True)
class TagSettings:
    source: str = _choice("tagger", "tagger", "upos", "xpos", "none")
    width: int = _whole(24)
    noise: float = _real(0.0)


@dataclass(frozen=True)
class WindowSettings:
    size: int = _whole(5, high=9, step=2)
    embed_width: int = _whole(32)
    dropout: float = _real(0.3)
    tagger_width: int = _whole(96)
    tagger_sparsity: float = _real(0.01)
    segmenter_width: int = _whole(32)
    # With 0, the segmenter has the tagger's window, and the tagger's embeddings.
    segmenter_size: int = _rule(
        7, "0, 1, 3, 5, 7 or 9", lambda value: type(value) is int and value in (0, 1, 3, 5, 7, 9)
    )
    segmenter_embed_width: int = _whole(0, low=0)
    line_breaks: bool = _switch(True)

    @property
    def segmenter_places(self) -> int:
        return self.segmenter_size or self.size

    @property
    def n_spacings(self) -> int:
        """To a model with only two, a line break is a space."""
        return 3 if self.line_breaks else 2


@dataclass(frozen=True)
class EncoderSettings:
    kind: str = _choice("none", "none", "scan", "bilstm", "tok2vec")
    width: int = _whole(128, high=1024)
    depth: int = _whole(2, high=16)
    affix_width: int = _whole(48, low=0)
    dropout: float = _real(0.3)
    recurrent_dropout: float = _real(0.0)
    scaffold: bool = _switch(False)
    size: int = _whole(3, high=9, step=2)  # of the window that feeds a scan


@dataclass(frozen=True)
class ClassifierSettings:
    slots: str = _choice("lean", *SLOT_SETS)
    child_labels: bool = _switch(True)
    label_width: int = _whole(16)
    dropout: float = _real(0.25)
    width: int = _whole(128)
    activation: str = _choice("quartic", *ACTIVATIONS)
    extra_layers: int = _whole(0, low=0, high=1000)
    extra_activation: str = _choice("sigmoid", *ACTIVATIONS)
    output: str = _choice("separate", "separate", "scaled", "shifted", "combined")
    smoothing: float = _real(0.03)


@dataclass(frozen=True)
class Settings:
    words: WordSettings
    tags: TagSettings
    window: WindowSettings
    encoder: EncoderSettings
    classifier: ClassifierSettings

    @classmethod
    def from_json(cls, blocks: Mapping[str, Any]) -> "Settings":
        """A missing block or setting takes its default."""
        kinds = {block.name: block.type for block in fields(cls)}
        if unknown := set(blocks) - set(kinds):
            raise UserError(f"a fast_dep model has no block {min(unknown)!r}")
        settings = cls(**{name: _read(name, kinds[name], blocks.get(name)) for name in kinds})
        settings._check_combination()
        return settings

    @classmethod
    def from_saved(cls, blocks: Mapping[str, Any]) -> "Settings":
        """Saved models store every setting that there was at the time."""
        whole = dict(blocks)
        for name, absent in _BEFORE_THEY_EXISTED.items():
            if isinstance(blocks.get(name), Mapping):
                whole[name] = absent | dict(blocks[name])
        return cls.from_json(whole)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def slots(self) -> tuple[Slot, ...]:
        return SLOT_SETS[self.classifier.slots]

    @property
    def feature_columns(self) -> dict[str, list[int]]:
        """The slots that each feature is read in, in the order of the hidden layer's inputs."""
        columns = {
            "words": word_columns(self.slots),
            "tags": tag_columns(self.slots) if self.tags.source != "none" else [],
            "labels": child_columns(self.slots) if self.classifier.child_labels else [],
        }
        return {name: slots for name, slots in columns.items() if slots}

    @property
    def reads_doc_tags(self) -> bool:
        return self.tags.source in ("upos", "xpos")

    @property
    def reads_only_words(self) -> bool:
        return not self.reads_doc_tags and self.encoder.kind != "tok2vec"

    @property
    def predicts_tags(self) -> bool:
        return self.tags.source == "tagger" or self.encoder.scaffold

    def _check_combination(self) -> None:
        if self.tags.noise and not self.reads_doc_tags:
            raise UserError("tags.noise needs outside tags: set tags.source to upos or xpos")
        if self.encoder.scaffold and self.encoder.kind == "none":
            raise UserError("encoder.scaffold needs an encoder: set encoder.kind")
        if self.encoder.kind == "scan":
            self._check_scan()
        if self.words.pretrained and self.encoder.kind == "tok2vec":
            raise UserError(
                "words.pretrained has no effect under a tok2vec: give the vectors to the tok2vec"
            )

    def _check_scan(self) -> None:
        encoder, window, width = self.encoder, self.window, self.classifier.width
        for is_met, need in [
            (self.tags.source == "tagger", 'tags.source = "tagger"'),
            (not encoder.scaffold, "no encoder.scaffold, as the tagger reads the scan"),
            (encoder.size <= window.size, "an encoder.size of at most window.size"),
            (window.tagger_width <= width, "a window.tagger_width of at most classifier.width"),
            (encoder.width % TURN == 0, f"an encoder.width that is a multiple of {TURN}"),
            (width % TURN == 0, f"a classifier.width that is a multiple of {TURN}"),
        ]:
            if not is_met:
                raise UserError(f'encoder.kind = "scan" needs {need}')


def _read(name: str, kind: Any, values: Any) -> Any:
    rules = {setting.name: setting.metadata for setting in fields(kind)}
    values = {} if values is None else values
    if not isinstance(values, Mapping):
        raise UserError(f"{name} must be a block of settings, not {values!r}")
    for key, value in values.items():
        if key not in rules:
            raise UserError(f"{name} has no setting {key!r}: it has {', '.join(rules)}")
        if not rules[key]["is_valid"](value):
            raise UserError(f"{name}.{key} must be {rules[key]['wanted']}, not {value!r}")
    # Older spaCy reads 0.35 from a config as 0.35000000000000003, which would not equal a default.
    return kind(**{k: float(f"{v:.15g}") if type(v) is float else v for k, v in values.items()})


def turned_units(width: int) -> numpy.ndarray:
    """For each slot of a scan, the unit of the vector that each of the parser's units reads."""
    return (numpy.arange(width) + TURN * numpy.arange(SCAN_SLOTS)[:, None]) % width
