"""spaCy's own lemmatizer for a language, as a lexicon of the words that a model learns from."""

from collections.abc import Iterable

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ...errors import UserError
from ...formats.conllu.sentence import UD_TAGS
from .lexicon import Lexicon


def open_lemmatizer(lang: str) -> Language:
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"}}})
    try:
        nlp.add_pipe("lemmatizer").initialize()  # type: ignore[attr-defined]
    except (ImportError, ValueError) as error:
        raise UserError(f"--spacy-lemmatizer can't be used for {lang!r}: {error}") from None
    return nlp


def with_lemmas(lexicon: Lexicon, nlp: Language, words: Iterable[tuple[str, str]]) -> Lexicon:
    """`words` are forms, each with a UPOS. Their lemmas take the place of the lexicon's."""
    known = sorted({(form, upos) for form, upos in words if upos in UD_TAGS - {"PROPN"}})
    forms, tags = [form.lower() for form, _ in known], [upos for _, upos in known]
    found: dict[str, list[str]] = {}
    for token in nlp(Doc(nlp.vocab, forms, pos=tags)):
        if token.lemma_ and token.lemma_ not in found.setdefault(token.text, []):
            found[token.text].append(token.lemma_)
    return lexicon._replace(
        lemmas=lexicon.lemmas | {form: own for form, own in found.items() if own}
    )
