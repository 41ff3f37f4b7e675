from .lexicon import Lexicon, Types
from .tokenizer.tokens import Tokens
from .words import Words

def find_words(
    lexicon: Lexicon, data: bytes, tokens: Tokens, finds_sentences: bool
) -> tuple[Words, Types]: ...
