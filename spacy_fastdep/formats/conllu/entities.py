"""Entities in CoNLL-U, where MISC holds a tag such as NE=B-PERSON for each word of one."""

import re
from collections.abc import Iterable, Iterator

from .sentence import BLANK, MISC, Sentence

# It tells a sentence that has no entities from one in which nobody looked for them.
ENTITIES_COMMENT = "# entities ="
_TAG = re.compile(r"(?:^|\|)(?:NE|name)=([BILUES])-([^|]+)", re.IGNORECASE)


def entity_tags(sentence: Sentence) -> list[str] | None:
    """For each word B-TYPE, I-TYPE or "". None if the sentence's entities are unknown."""
    found = [_TAG.search(row[MISC]) for row in sentence.words]
    if not any(found) and not _has_comment(sentence):
        return None
    return [f"{'B' if tag[1] in 'BUSbus' else 'I'}-{tag[2]}" if tag else "" for tag in found]


def add_entities(sentence: Sentence, tags: Iterable[str]) -> None:
    sentence.comments.append(f"{ENTITIES_COMMENT} model-labelled")
    for row, tag in zip(sentence.words, tags, strict=True):
        if tag:
            row[MISC] = f"NE={tag}" if row[MISC] == BLANK else f"NE={tag}|{row[MISC]}"


def with_entity_comments(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """A file that has no such comments is taken to give all entities from its first one on."""
    has_comments = has_entities = False
    for sentence in sentences:
        has_comments = has_comments or _has_comment(sentence)
        has_entities = has_entities or any(_TAG.search(row[MISC]) for row in sentence.rows)
        if has_entities and not has_comments:
            sentence.comments.append(f"{ENTITIES_COMMENT} given")
        yield sentence


def _has_comment(sentence: Sentence) -> bool:
    return any(comment.startswith(ENTITIES_COMMENT) for comment in sentence.comments)
