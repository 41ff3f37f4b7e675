"""The step of `train` and `distill` that learns the tokenizer."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ..formats.conllu.sentence import Sentence
from ..pipeline.callbacks import trained_parsers
from ..pipeline.spacy_tokens import rule_tokenizer
from ..pipeline.tokenizer import DocTokenizer, install
from ..progress import say
from ..runtime.text.tokenizer.model import Tokenizer
from ..storage.parts import TOKENIZER, Part
from ..training.tokenizer.learning import learn_from_treebanks


def add_tokenizer(nlp: Language, treebank: Sequence[Sentence]) -> None:
    """Give the pipeline a tokenizer that cuts text as the treebank does.

    One that was chosen for it stays: a config's own, changed rules, or a teacher's learned one.
    """
    own = nlp.tokenizer
    if isinstance(own, DocTokenizer) and own.has_learned:
        tokenizer = own.saved.tokenizer
    elif treebank and (isinstance(own, DocTokenizer) or _has_stock_rules(nlp)):
        install(nlp, tokenizer := _learn(nlp, treebank))
    else:
        return
    for parser in trained_parsers(nlp):
        parser.trainable = parser.trainable.with_part(TOKENIZER, Part(*tokenizer.to_saved()))


def _has_stock_rules(nlp: Language) -> bool:
    own: Any = nlp.tokenizer
    stock = rule_tokenizer(nlp.lang or "xx")
    return type(own) is type(stock) and own.to_bytes(exclude=["vocab"]) == stock.to_bytes(
        exclude=["vocab"]
    )


def _learn(nlp: Language, treebank: Sequence[Sentence]) -> Tokenizer:
    say("Learning the tokenizer.")
    # A treebank holds few of a language's abbreviations, and spaCy lists many.
    abbreviations = sorted(
        case
        for case, tokens in nlp.Defaults.tokenizer_exceptions.items()
        if len(tokens) == 1 and len(case) > 2 and case[-1] == "." and case[:-1].isalpha()
    )
    return learn_from_treebanks(treebank, abbreviations=abbreviations)
