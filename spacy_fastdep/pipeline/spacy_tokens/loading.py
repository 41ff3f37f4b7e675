"""A saved pipeline's tokenizer, without the rest of the pipeline."""

import spacy
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from ...errors import UserError
from .chunk_rules import ChunkRules


def saved_rules(lang: str, saved: bytes | None) -> ChunkRules:
    """With nothing `saved`, the language's own."""
    if saved is None:
        return ChunkRules(spacy.blank(lang).tokenizer)  # type: ignore[arg-type]
    try:
        return ChunkRules(Tokenizer(Vocab()).from_bytes(saved))
    except Exception as error:  # msgpack and re each fail in their own ways
        raise UserError(f"cannot load the pipeline's tokenizer: {error}") from None
