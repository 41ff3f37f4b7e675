"""Sentences drawn as trees: in lines of text, or as a displaCy page."""

import html
from collections import defaultdict

from ..errors import UserError
from ..formats.conllu.entities import entity_tags
from ..formats.conllu.sentence import (
    BLANK,
    DEPREL,
    FEATS,
    FORM,
    HEAD,
    ID,
    LEMMA,
    UPOS,
    XPOS,
    Row,
    Sentence,
    value_of,
    words_and_spaces,
)

_LINES, _PLAIN_LINES = ("├─ ", "└─ ", "│  "), ("|- ", "`- ", "|  ")
_FIGURE = "<figure "
# Or a drawing would grow with the square of its depth.
MAX_INDENTS = 40
# displaCy's time grows with the words that a sentence's arcs pass over.
MAX_ARC_LENGTHS = 2_000_000


def as_tree(sentence: Sentence, is_plain: bool = False) -> list[str]:
    """The text, and then each word under its head. A word with no head stands as a root does."""
    branch, last_branch, trunk = _PLAIN_LINES if is_plain else _LINES
    children = defaultdict(list)
    for row, head in zip(sentence.words, sentence.heads, strict=True):
        children[head or 0].append(row)
    text, entities = sentence.text().rstrip(), entity_tags(sentence) or [""] * len(sentence.words)
    lines = [f"{sentence.id}: {text}" if sentence.id else text]
    # A stack, as a tree may be deeper than Python can recurse.
    waiting = [(row, 0, "", "") for row in reversed(children[0])]
    while waiting:
        row, depth, own_prefix, prefix = waiting.pop()
        known = filter(None, map(value_of, [row[LEMMA], row[FEATS], entities[int(row[ID]) - 1]]))
        lines.append(own_prefix + "  ".join([row[FORM], row[DEPREL], _tag(row), row[ID], *known]))
        if depth > MAX_INDENTS:
            lines[-1] += f"  (head {row[HEAD]})"
        for rank, child in enumerate(reversed(children[int(row[ID])])):
            prefixes = (branch, trunk) if rank else (last_branch, "   ")
            below = prefix + prefixes[1] if depth < MAX_INDENTS else prefix
            waiting.append((child, depth + 1, prefix + prefixes[0], below))
    return lines


def as_page(sentences: list[Sentence]) -> str:
    from spacy import displacy

    options = {"add_lemma": any(row[LEMMA] != BLANK for one in sentences for row in one.words)}
    page = displacy.render(
        list(map(_for_displacy, sentences)), manual=True, page=True, jupyter=False, options=options
    )
    # displaCy puts each sentence in a figure of its own.
    head, *figures = page.split(_FIGURE)
    named = (
        _entities(sentence) + _FIGURE + own
        for sentence, own in zip(sentences, figures, strict=True)
    )
    return head.replace("<head>", '<head><meta charset="utf-8">', 1) + "".join(named)


def _entities(sentence: Sentence) -> str:
    """The sentence's text with its entities marked, if it has any."""
    from spacy import displacy

    if not any(tags := entity_tags(sentence) or []):
        return ""
    text, spans = "", list[dict]()
    for form, is_spaced, tag in zip(*words_and_spaces(sentence), tags, strict=True):
        if tag[:1] == "B":
            spans.append({"start": len(text), "label": html.escape(tag[2:])})
        if tag:
            spans[-1]["end"] = len(text) + len(form)
        text += form + (" " if is_spaced else "")
    options = {"colors": {"PER": "#aa9cfc"}}
    marked = {"text": text.rstrip(), "ents": spans}
    return displacy.render(marked, "ent", manual=True, jupyter=False, options=options)


def _for_displacy(sentence: Sentence) -> dict:
    # displaCy escapes words, but not lemmas, tags or labels. Features show under the pointer.
    words = [
        {
            "text": row[FORM],
            "lemma": html.escape(row[LEMMA]),
            "tag": html.escape(_tag(row)) + _tooltip(value_of(row[FEATS])),
        }
        for row in sentence.words
    ]
    lengths = (abs(word - head) for word, head in enumerate(sentence.heads, 1) if head)
    if sum(lengths) > MAX_ARC_LENGTHS:
        place = f"{sentence.source}, line {sentence.line}: " if sentence.source else ""
        raise UserError(
            f"{place}on a page, a sentence's arcs may span at most {MAX_ARC_LENGTHS:,} words in "
            "all: draw this one as text"
        )
    arcs = [
        {
            "start": min(word, head - 1),
            "end": max(word, head - 1),
            "dir": "left" if word < head else "right",
            "label": html.escape(row[DEPREL]),
        }
        for word, (row, head) in enumerate(zip(sentence.words, sentence.heads, strict=True))
        if head
    ]
    return {"words": words, "arcs": arcs}


def _tooltip(text: str) -> str:
    return f"<title>{html.escape(text)}</title>" if text else ""


def _tag(row: Row) -> str:
    return row[XPOS] if row[UPOS] == BLANK else row[UPOS]
