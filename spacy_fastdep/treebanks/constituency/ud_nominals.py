"""Brackets inside noun phrases that UD needs and the Penn Treebank does not give."""

from collections.abc import Callable
from itertools import groupby

from .patterns import Pattern
from .regrouping import NOUN_PHRASE
from .tree import Node

_NAME_PART = Pattern("NNP,NML+name")
_NOT_PERSONAL = Pattern("+institution,+time,+proper_adjective")
_NAME = Pattern("NNP|NAME!institution!time")
_DETERMINER = Pattern("DT|PRP$,+possessive")


def group_hyphenated(phrase: Node) -> None:
    """[left - liberal] group"""
    children = phrase.children
    if not NOUN_PHRASE.matches(phrase) or len(children) < 4 or not phrase.child("HYPH"):
        return
    runs: list[list[Node]] = []
    for child in children:
        if runs and child.word and runs[-1][-1].word and "HYPH" in _categories(runs[-1][-1], child):
            runs[-1].append(child)
        else:
            runs.append([child])
    if len(runs) > 1:
        phrase.children = [run[0] if len(run) == 1 else _hyphenated(run) for run in runs]


def _categories(*nodes: Node) -> list[str]:
    return [node.category for node in nodes]


def _hyphenated(words: list[Node]) -> Node:
    is_adjective = bool(words[-1].marks & {"adjective", "participle"})
    group = Node("ADJP" if is_adjective else "NML", words, marks={"hyphenated"})
    if set(_categories(*words)) == {"NNP", "HYPH"}:
        group.marks.add("name")
    return group


def group_numbers(phrase: Node) -> None:
    """$ [5 million], and [May 5] as a DATE"""
    if phrase.child("$") and phrase.category == "QP":
        _group_runs(phrase, lambda child: child.category == "CD", "QP")
    if NOUN_PHRASE.matches(phrase) and (month := phrase.child_marked("month")):
        at = phrase.children.index(month)
        for start, day in ((at, at + 1), (at - 1, at - 1)):
            if 0 <= day < len(phrase.children) and _is_day(phrase.children[day]):
                pair = phrase.children[start : start + 2]
                phrase.children[start : start + 2] = [Node("DATE", pair, marks={"time"})]
                return


def _is_day(node: Node) -> bool:
    digits = node.word.rstrip("stndrh")
    return digits.isdigit() and len(digits) <= 2


def _group_runs(phrase: Node, belongs: Callable[[Node], bool], category: str) -> None:
    children: list[Node] = []
    for is_member, group in groupby(phrase.children, belongs):
        run = list(group)
        children += [Node(category, run)] if is_member and len(run) > 1 else run
    phrase.children = children


def group_names(phrase: Node) -> None:
    """Makes a NAME of a run of proper nouns that is probably a person's name."""
    if not NOUN_PHRASE.matches(phrase):
        return
    children: list[Node] = []
    for is_name, group in groupby(phrase.children, _NAME_PART.matches):
        run = list(group)
        titles = [at for at, word in enumerate(run[:-1]) if "title" in word.marks]
        start = titles[-1] + 1 if titles else 0
        name = run[start:]
        follows_article = not titles and bool(children) and children[-1].category == "DT"
        is_personal = not follows_article and not any(map(_NOT_PERSONAL.matches, name))
        if is_name and is_personal and len(name) > 1:
            run[start:] = [Node("NAME", name)]
        children += run
    phrase.children = children
    _mark_close_apposition(phrase)


def _mark_close_apposition(phrase: Node) -> None:
    """In "her brother Sam", the name is set off and the noun before it is the head."""
    children = [child for child in phrase.children if child.category != "POS"]
    has_determiner = len(children) > 2 and _DETERMINER.matches(children[0])
    if has_determiner and children[-2].category == "NN" and _NAME.matches(children[-1]):
        children[-1].marks.add("SET_OFF")
