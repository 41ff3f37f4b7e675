"""What the component has to know of, and tell, the pipeline that it sits in."""

import dataclasses
import warnings
from types import FrameType

from spacy.language import Language

TAG_ATTRIBUTES = ["token.pos", "token.tag"]
_TAGGERS = ("tagger", "morphologizer")


def linking_pipeline(caller: FrameType) -> Language | None:
    """The pipeline that is naming its components, if `caller` is that.

    `add_pipe(source=...)` calls no factory and no hook. All that a sourced component ever
    sees of its new pipeline is its name being assigned, in `Language._link_components`.
    """
    if caller.f_code.co_name != "_link_components":
        return None
    nlp = caller.f_locals.get("self")
    return nlp if isinstance(nlp, Language) else None


def is_built_from_config(nlp: Language, frame: FrameType | None) -> bool:
    """Whether `from_config` is building `nlp`, in which case saved weights usually come next."""
    while frame and not (
        frame.f_code.co_name == "from_config" and frame.f_locals.get("nlp") is nlp
    ):
        frame = frame.f_back
    return frame is not None


def declare_tags(nlp: Language, name: str, sets_tags: bool, tag_source: str) -> None:
    """Keep `analyze_pipes` true: spaCy knows what a factory assigns, not what an instance does."""
    meta = nlp.get_pipe_meta(name)
    assigns = [attribute for attribute in meta.assigns if attribute not in TAG_ATTRIBUTES]
    requires = {"upos": ["token.pos"], "xpos": ["token.tag"]}.get(tag_source, [])
    nlp._pipe_meta[name] = dataclasses.replace(
        meta, assigns=assigns + TAG_ATTRIBUTES * sets_tags, requires=requires
    )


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
