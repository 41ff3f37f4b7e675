"""What the component has to know of the pipeline that it sits in."""

import warnings
import weakref
from types import FrameType
from typing import Any, NamedTuple

from spacy.language import FactoryMeta, Language

from .tokenizer import DocTokenizer

OWN_TOKENS, CHARACTERS, OTHER_TOKENS = "own", "characters", "other"
_TAGGERS = ("tagger", "morphologizer")
# Their patterns add to a model's entities, and are no substitute for them.
_RULERS = ("entity_ruler", "future_entity_ruler", "span_ruler")


class Host:
    """A copy that is pickled for a worker process has no pipeline to ask, so answers are kept."""

    def __init__(self) -> None:
        self._nlp: weakref.ref[Language] | None = None
        self._is_checked, self._tokens = False, OWN_TOKENS
        self.last_left_to_others: set[str] = set()
        # Whether its tokens are to be parsed as they are, whatever its tokenizer.
        self.gives_words = False

    @property
    def nlp(self) -> Language | None:
        return self._nlp() if self._nlp else None

    def join(self, nlp: Language, name: str, pipe: object) -> None:
        self._nlp, self._is_checked = weakref.ref(nlp), False
        nlp._pipe_meta[name] = _OwnMeta(nlp.get_pipe_meta(name), pipe)

    def left_to_others(self, pipe: object) -> set[str]:
        if (nlp := self.nlp) is not None:
            self.last_left_to_others = _left_to_others(nlp, pipe)
        return self.last_left_to_others

    def tokens(self) -> str:
        if (nlp := self.nlp) is not None:
            self._tokens = OWN_TOKENS if self.gives_words else _tokens_of(nlp)
        return self._tokens

    def check_once(self, name: str, forces_tags: bool) -> None:
        was_checked, self._is_checked = self._is_checked, True
        if forces_tags and not was_checked and (nlp := self.nlp) is not None:
            _warn_of_silenced_taggers(nlp, name)

    def as_last_seen(self, pipe: object) -> "Host":
        """A copy with no pipeline."""
        copy = Host()
        copy.last_left_to_others, copy._tokens = self.left_to_others(pipe), self.tokens()
        return copy


class Link(NamedTuple):
    nlp: Language
    is_from_config: bool  # if so, saved weights usually come next


def linking_pipeline(caller: FrameType) -> Link | None:
    """The pipeline that is naming its components, if `caller` is that.

    This is the one place that reads a frame, as spaCy leaves no other way. `add_pipe(source=...)`
    calls no factory and no hook: all that a sourced component ever sees of its new pipeline is
    its name being assigned, in `Language._link_components`. Without this, that pipeline's Vocab
    would lack our noun chunks in the parent process of `nlp.pipe(n_process=...)`.
    """
    nlp = caller.f_locals.get("self") if caller.f_code.co_name == "_link_components" else None
    if not isinstance(nlp, Language):
        return None
    builder = caller.f_back and caller.f_back.f_back
    return Link(nlp, builder is not None and builder.f_code.co_name == "from_config")


class _OwnMeta(FactoryMeta):
    """spaCy takes what a component assigns from its factory, but ours depends on the model."""

    def __init__(self, shared: FactoryMeta, pipe: Any) -> None:
        vars(self).update(vars(shared), _pipe=pipe)

    @property
    def assigns(self) -> list[str]:  # type: ignore[override]
        return vars(self)["_pipe"].assigns


def _left_to_others(nlp: Language, pipe: object) -> set[str]:
    """The attributes, such as "token.lemma", that the enabled components after `pipe` assign.

    "doc.ents" is among them if any other model finds entities, before or after.
    """
    assigned, is_later, has_recognizer = set[str](), False, False
    for name, other in nlp.pipeline:
        meta = nlp.get_pipe_meta(name)
        if is_later:
            assigned.update(meta.assigns)
        is_later |= other is pipe
        has_recognizer |= meta.factory not in (*_RULERS, "fast_dep") and "doc.ents" in meta.assigns
    return (assigned - {"doc.ents"}) | ({"doc.ents"} if has_recognizer and is_later else set())


def _tokens_of(nlp: Language) -> str:
    """What its tokenizer gives: OWN_TOKENS, CHARACTERS or OTHER_TOKENS."""
    if isinstance(nlp.tokenizer, DocTokenizer):
        return OWN_TOKENS
    return CHARACTERS if getattr(nlp.tokenizer, "segmenter", None) == "char" else OTHER_TOKENS


def given_words(nlp: Language) -> dict[str, dict[str, Any]]:
    """The `component_cfg` under which each of our parsers takes a Doc's tokens for its words."""
    names = (name for name in nlp.pipe_names if nlp.get_pipe_meta(name).factory == "fast_dep")
    return {name: {"tokens_are_words": True} for name in names}


def _warn_of_silenced_taggers(nlp: Language, name: str) -> None:
    if name not in nlp.pipe_names:
        return
    for later, pipe in nlp.pipeline[nlp.pipe_names.index(name) + 1 :]:
        keeps_tags = not getattr(pipe, "cfg", {}).get("overwrite", False)
        if nlp.get_pipe_meta(later).factory in _TAGGERS and keeps_tags:
            warnings.warn(
                f"'{later}' skips tokens that have a tag, and '{name}' has set_tags=true, so it "
                f"tags them all first. With set_tags=null it would leave them to '{later}'.",
                stacklevel=2,
            )
