"""The stage that learns the tokenizer."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from spacy.tokenizer import Tokenizer as Rules

from ..formats.conllu.entities import add_entities, entity_tags
from ..formats.conllu.sentence import Sentence, spaced
from ..pipeline.spacy_tokens import SpacySplitter, rule_tokenizer
from ..progress import say
from ..runtime.text.normalizer import normalized
from ..runtime.text.tokenizer.model import Tokenizer
from ..training.text.statistics import TextStatistics
from ..training.tokenizer import imitation
from ..training.tokenizer.learning import learn_from_treebanks
from ..training.tokenizer.phrases import Phrases
from ..training.tokenizer.texts import sentence_of, tokens_in, typeset
from .stages import Stages, digest


def has_stock_rules(tokenizer: Any, lang: str) -> bool:
    """Any other tokenizer was chosen for the pipeline, and stays."""
    stock = rule_tokenizer(lang)
    if type(tokenizer) is not type(stock):
        return False
    return tokenizer.to_bytes(exclude=["vocab"]) == stock.to_bytes(exclude=["vocab"])


def listed_abbreviations(nlp: Language) -> list[str]:
    """A treebank holds few of a language's abbreviations, and spaCy lists many."""
    return sorted(
        case
        for case, tokens in nlp.Defaults.tokenizer_exceptions.items()
        if len(tokens) == 1 and len(case) > 2 and case[-1] == "." and case[:-1].isalpha()
    )


def keep_whole(tokenizer: Any, phrases: Phrases) -> None:
    """Drops the special cases that cut a listed word, as spaCy's cut "Wed" for "We'd"."""
    if type(tokenizer) is Rules and (cut := tokenizer.rules.keys() & set(phrases.patterns)):
        tokenizer.rules = {case: own for case, own in tokenizer.rules.items() if case not in cut}


def learn_tokenizer(
    stages: Stages,
    name: str,
    treebanks: Sequence[Sequence[Sentence]],
    phrases: Phrases,
    text: TextStatistics,
    silver: Sequence[Sentence] = (),
) -> Tokenizer:
    def learn(_: object) -> Any:
        say(f"Learning the {name}.")
        return learn_from_treebanks(
            *treebanks, phrases=phrases, text=text, silver=silver
        ).to_saved()

    return Tokenizer.from_saved(
        *stages.run(
            name, [list(map(digest_of, [*treebanks, silver])), phrases[:2], text.digest], learn
        )
    )


def imitate_rules(stages: Stages, rules: Any, passages: Sequence[str]) -> Tokenizer:
    """One that gives the tokens of spaCy's rules, many times as fast."""

    def learn(_: object) -> Any:
        say("Learning the tokenizer.")
        return imitation.learn(SpacySplitter(rules), list(rules.rules), passages).to_saved()

    inputs = digest(list(passages)), rules.to_bytes(exclude=["vocab"])
    return Tokenizer.from_saved(*stages.run("tokenizer", inputs, learn))


def digest_of_tokenizer(tokenizer: Tokenizer) -> str:
    description, arrays = tokenizer.to_saved()
    return digest(description, [array.tobytes() for array in arrays.values()])


def digest_of(sentences: Sequence[Sentence]) -> str:
    return digest("".join(sentence.to_conllu() for sentence in sentences).encode())


def retokenized(sentences: Sequence[Sentence], tokenizer: Tokenizer) -> list[Sentence]:
    """Sentences that have only entities, in the words that the model will meet."""
    result = []
    for sentence, tokens in zip(sentences, typeset(sentences), strict=True):
        # The tag of each character, as both ways of cutting the text have the same ones.
        tags, by_character = iter(entity_tags(sentence) or ()), list[str]()
        for given in sentence.tokens():
            tag, *_ = (next(tags) for _ in given.words)
            size = len("".join(normalized(given.form).split()))
            by_character += [tag, *[tag and f"I{tag[1:]}"] * size][:size]
        text = spaced((token.form, token.space_after) for token in tokens)
        new, new_tags, at = tokens_in(tokenizer, text), [""], 0
        for token in new:
            size = len("".join(token.form.split()))
            tag = next(filter(None, by_character[at : at + size]), "")
            tag = tag if not tag or new_tags[-1][1:] == tag[1:] else f"B{tag[1:]}"
            new_tags += [tag, *[tag and f"I{tag[1:]}"] * (len(token.words) - 1)]
            at += size
        if new:
            result.append(sentence_of(new))
            add_entities(result[-1], new_tags[1:], "given")
    return result
