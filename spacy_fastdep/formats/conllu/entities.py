"""Entities in CoNLL-U, where MISC holds a tag such as NE=B-PERSON for each word of one."""

import re
from collections.abc import Iterable, Iterator

from .sentence import BLANK, ID, MISC, Sentence

# It tells a sentence that has no entities from one in which nobody looked for them.
ENTITIES_COMMENT = "# entities ="
# A longer run of sentences with no entity has probably not been annotated.
MAX_GAP = 30
_TAG = re.compile(r"(?:^|\|)(?:NER?|name)=([BILUES])-([^|]+)", re.IGNORECASE)
_OUTSIDE = re.compile(r"(?:^|\|)(?:NER?|name)=O(?:$|\|)", re.IGNORECASE)


def entity_tags(sentence: Sentence) -> list[str] | None:
    """For each word B-TYPE, I-TYPE or "". None if the sentence's entities are unknown."""
    found = list(_matches(sentence))
    if not any(found) and not _is_marked(sentence):
        return None
    tags = [""]
    for tag in found:
        goes_on = tag and tag[1] in "ILEile" and tags[-1][2:] == tag[2]
        tags.append(f"{'I' if goes_on else 'B'}-{tag[2]}" if tag else "")
    return tags[1:]


def _matches(sentence: Sentence) -> Iterator[re.Match | None]:
    """Stanza puts the tag of a multiword token on its own row, and none on its words'."""
    shared, last = None, 0
    for row in sentence.rows:
        if "-" in row[ID]:
            shared, last = _TAG.search(row[MISC]), int(row[ID].partition("-")[2])
        elif row[ID].isdigit():
            yield _TAG.search(row[MISC]) or (shared if int(row[ID]) <= last else None)
            shared = shared and _TAG.search(f"NE=I-{shared[2]}")


def add_entities(sentence: Sentence, tags: Iterable[str], origin: str = "model-labelled") -> None:
    """They replace any that it has."""
    if not _has_comment(sentence):
        sentence.comments.append(f"{ENTITIES_COMMENT} {origin}")
    _remove_tags(sentence)
    for row, tag in zip(sentence.words, tags, strict=True):
        if tag:
            row[MISC] = f"NE={tag}" if row[MISC] == BLANK else f"NE={tag}|{row[MISC]}"


def remove_entities(sentence: Sentence) -> None:
    """They become unknown."""
    sentence.comments[:] = [
        one for one in sentence.comments if not one.startswith(ENTITIES_COMMENT)
    ]
    _remove_tags(sentence)


def _remove_tags(sentence: Sentence) -> None:
    for row in sentence.rows:
        row[MISC] = _TAG.sub("", _OUTSIDE.sub("|", row[MISC])).strip("|") or BLANK


def with_entity_comments(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Marks the sentences whose lack of entities is known, unless the file says which they are.

    They are those with an entity close by on both sides, or at an end, in their own document.
    """
    held: list[Sentence] = []  # since the last entity
    n_held, is_explicit, follows_entity = 0, False, False

    def release(is_known: bool) -> list[Sentence]:
        for one in held if is_known and n_held <= MAX_GAP and not is_explicit else ():
            one.comments.append(f"{ENTITIES_COMMENT} given")
        released, held[:] = held[:], []
        return released

    for sentence in sentences:
        if any(comment[1:].lstrip().startswith("newdoc") for comment in sentence.comments):
            yield from release(follows_entity)
            n_held, follows_entity = 0, False
        is_explicit = is_explicit or _is_marked(sentence)
        has_entity = any(_TAG.search(row[MISC]) for row in sentence.rows)
        held.append(sentence)
        n_held += not has_entity
        if has_entity or n_held > MAX_GAP:
            yield from release(has_entity)
        if has_entity:
            n_held, follows_entity = 0, True
    yield from release(follows_entity)


def _is_marked(sentence: Sentence) -> bool:
    return _has_comment(sentence) or any(_OUTSIDE.search(row[MISC]) for row in sentence.rows)


def _has_comment(sentence: Sentence) -> bool:
    return any(comment.startswith(ENTITIES_COMMENT) for comment in sentence.comments)
