"""The norms that spaCy's tokenizer gives, such as "not" for the "n't" of "don't"."""

from functools import cache

from spacy.attrs import NORM, ORTH
from spacy.util import get_lang_class

from .builder import NormTable


@cache
def of_language(lang: str | None) -> NormTable | None:
    """From the language's tokenizer exceptions. They apply wherever our tokens are the same."""
    try:
        exceptions = get_lang_class(lang).Defaults.tokenizer_exceptions if lang else {}
    except ImportError:  # a Vocab may name a language that is not registered
        return None
    norms = {
        tuple(token[ORTH] for token in tokens): [token.get(NORM) for token in tokens]
        for tokens in exceptions.values()
        if any(NORM in token for token in tokens)
    }
    return NormTable(norms) if norms else None
