"""What the component has to know of the pipeline that it sits in."""

import warnings
from types import FrameType
from typing import NamedTuple

from spacy.language import Language

_TAGGERS = ("tagger", "morphologizer")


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


def assigned_later(nlp: Language, pipe: object) -> set[str]:
    """The attributes, such as "token.lemma", that the enabled components after `pipe` assign."""
    assigned: set[str] = set()
    for name, later in reversed(nlp.pipeline):
        if later is pipe:
            return assigned
        assigned.update(nlp.get_pipe_meta(name).assigns)
    return set()


def warn_of_silenced_taggers(nlp: Language, name: str) -> None:
    if name not in nlp.pipe_names:
        return
    for later, pipe in nlp.pipeline[nlp.pipe_names.index(name) + 1 :]:
        keeps_tags = not getattr(pipe, "cfg", {}).get("overwrite", False)
        if nlp.get_pipe_meta(later).factory in _TAGGERS and keeps_tags:
            warnings.warn(
                f"'{later}' skips tokens that have a tag, and '{name}' runs first and tags them "
                f"all. Put '{later}' first, give it overwrite=true, or give '{name}' "
                "set_tags=false.",
                stacklevel=2,
            )
