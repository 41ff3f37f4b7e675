"""Parses a sample text, and prints its trees and the speed."""

import time

from spacy.tokens import Token

import spacy_fastdep

TEXT = (
    "The nurse gave a towel to the boy. He thanked her, dried his hair and ran back to the "
    "water. Nobody had told him that the pool would close at six."
)
COPIES = 5000


def show(token: Token, indent: str = "", branch: str = "") -> None:
    print(f"{indent}{branch}{token.text}  ({token.dep_}, {token.pos_})")
    indent += {"": "", "|- ": "|  ", "`- ": "   "}[branch]
    children = list(token.children)
    for child in children:
        show(child, indent, "`- " if child == children[-1] else "|- ")


nlp = spacy_fastdep.load("en")
for sentence in nlp(TEXT).sents:
    print(f"\n{sentence.text}")
    show(sentence.root)

started = time.perf_counter()
n_words = sum(len(doc) for doc in nlp.pipe([TEXT] * COPIES))
speed = n_words / (time.perf_counter() - started)
print(f"\n{speed:,.0f} words/s on one thread, from {COPIES:,} raw copies of this text.")
print("Varied text is slower: docs/benchmarks.md has those figures.")
