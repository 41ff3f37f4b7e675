"""Our component and tokenizer. Every `Language()` imports this, so the rest loads on use."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language
from thinc.api import Model


@Language.factory(
    "fast_dep",
    # All that it may assign. In a pipeline, each component reports what it does.
    assigns=["token.dep", "token.head", "token.is_sent_start", "doc.sents"]
    + ["token.pos", "token.tag", "token.lemma", "token.morph"]
    + ["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": {"@architectures": "spacy_fastdep.Main.v1"},
        "pretrained": "auto",
        "n_threads": 1,
        "beam": 1,
        "set_tags": None,
        "overwrite_tags": False,
        "set_lemmas": None,
        "set_morph": None,
        "set_ents": None,
        "set_probabilities": False,
        "scorer": {"@scorers": "spacy.parser_scorer.v1"},
    },
    default_score_weights={
        "dep_uas": 0.5,
        "dep_las": 0.5,
        "dep_las_per_type": None,
        "sents_p": None,
        "sents_r": None,
        "sents_f": 0.0,
    },
)
def make_fast_dep(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str | None,
    n_threads: int,
    beam: int,
    set_tags: bool | None,
    overwrite_tags: bool,
    set_lemmas: bool | None,
    set_morph: bool | None,
    set_ents: bool | None,
    set_probabilities: bool,
    scorer: Callable | None,
) -> Any:
    from ..pretrained import AUTO, choose
    from ..storage.settings import Settings
    from .component import FastDependencyParser

    if pretrained == AUTO and model.attrs.get("settings") != Settings.from_json({}):
        # Whoever configures an architecture means to train it.
        pretrained = None
    return FastDependencyParser(
        nlp.vocab,
        model,
        name,
        n_threads=n_threads,
        set_tags=set_tags,
        overwrite_tags=overwrite_tags,
        set_probabilities=set_probabilities,
        scorer=scorer,
        set_lemmas=set_lemmas,
        set_morph=set_morph,
        set_ents=set_ents,
        beam=beam,
        bundled=choose(pretrained, nlp.vocab.lang),
    )


def tokenizer_v1(pretrained: str | None = "auto") -> Callable[[Language], Any]:
    from .tokenizer import make_tokenizer

    return partial(make_tokenizer, pretrained)
