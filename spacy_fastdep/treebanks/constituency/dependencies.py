"""The steps from one cleaned tree to its CoNLL-U rows."""

from ...formats.conllu.sentence import BLANK, NO_SPACE, Row
from .attachment import attach_words
from .clauses import mark_clauses
from .cleaning import remove_empty_elements
from .clear_rules import CLEAR
from .gaps import fill_gaps
from .lexicon import word_classes
from .scheme import Scheme
from .surface import is_joined, mark_quotes, unescape
from .traces import follow_traces
from .tree import EMPTY_ELEMENT, Node
from .ud_rules import UD
from .upos import universal_tag

RULES = {"ud": UD, "clear": CLEAR}


def dependency_rows(root: Node, scheme: Scheme) -> list[Row]:
    """Rearranges the tree as it goes."""
    words = [word for word in root.words() if word.category != EMPTY_ELEMENT]
    has_function_tags = any(phrase.marks for phrase in root.phrases())
    penn_tags = [word.category for word in words]
    mark_quotes(words)
    for position, word in enumerate(words, 1):
        word.position, word.word = position, unescape(word.word)
        if word.category == "#":  # the pound sign follows the dollar's rules
            word.category = "$"
        word.marks |= word_classes(word.category, word.word)
    for prepare in scheme.prepare:
        prepare(root)
    follow_traces(root, shares_with_first=not scheme.chains_conjuncts)
    remove_empty_elements(root)
    fill_gaps(root)
    mark_clauses(root, has_function_tags=has_function_tags)
    for phrase in root.phrases():
        for regroup in scheme.regroup:
            regroup(phrase)
    arcs = attach_words(root, len(words), scheme)
    for adjust in scheme.adjust:
        adjust(words, arcs)
    rows = []
    for word, penn_tag, following in zip(words, penn_tags, [*words[1:], None], strict=True):
        head, label = arcs.heads[word.position], arcs.labels[word.position]
        misc = NO_SPACE if following and is_joined(word, following) else BLANK
        tags = [universal_tag(word, label), penn_tag, BLANK]
        rows.append([str(word.position), word.word, BLANK, *tags, str(head), label, BLANK, misc])
    return rows
