"""What `disable` and `exclude` mean where one component does the work of several of spaCy's."""

from collections.abc import Collection, Iterable

from spacy.language import Language

from ..errors import UserError

_SETTINGS = {
    "ner": "set_ents",
    "lemmatizer": "set_lemmas",
    "tagger": "set_tags",
    "morphologizer": "set_morph",
}
# What `exclude` can also leave unread.
_FILES = ("vocab", "tokenizer", "meta", "meta.json")


def as_names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def settings_to_turn_off(
    nlp: Language, components: Collection[str], unwanted: Iterable[str], enabled: Iterable[str]
) -> list[str]:
    """`components` are all of the pipeline's, including those that were excluded."""
    known = f"The components are: {', '.join(components)}"
    for name in enabled:
        if name not in components:
            raise UserError(f"there is no component {name!r} to enable. {known}")
    others = [name for name in unwanted if name not in components and name not in _FILES]
    for name in others:
        if name == "parser":
            raise UserError(
                "the parser can't be turned off alone, since fast_dep makes the tags, the lemmas "
                f"and the tree together. {known}"
            )
        # Any other of spaCy's components is already absent, as the user wishes.
        if not nlp.has_factory(name):
            raise UserError(f"there is no component {name!r} to turn off. {known}")
    return [_SETTINGS[name] for name in others if name in _SETTINGS]
