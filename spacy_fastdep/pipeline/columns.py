"""Which of a model's columns the component sets, and what that is in spaCy's terms."""

from collections.abc import Collection, Iterable

from ..storage.folders import SWITCHES

TAGS = ("upos", "xpos")
_TREE = ("token.dep", "token.head", "token.is_sent_start", "doc.sents")
ATTRIBUTES = {
    "upos": ("token.pos",),
    "xpos": ("token.tag",),
    "lemmas": ("token.lemma",),
    "feats": ("token.morph",),
    "entities": ("doc.ents", "token.ent_iob", "token.ent_type"),
}


def chosen(pipe: object, names: Iterable[str], left_to_others: Collection[str]) -> list[str]:
    """A setting of None means yes, unless another component assigns the attribute."""
    found = []
    for name in names:
        setting = getattr(pipe, SWITCHES[name])
        if setting or (setting is None and ATTRIBUTES[name][0] not in left_to_others):
            found.append(name)
    return found


def assigned_by(names: Iterable[str]) -> list[str]:
    return [*_TREE, *(attribute for name in names for attribute in ATTRIBUTES[name])]
