"""The classes of the entity head, and well-formed spans from each word's best class."""

from collections.abc import Sequence

# Class 0 is outside any entity. Each type then has a class for a span's first word, a middle one,
# its last one, and the only word of a span.
OUTSIDE, PLACES = "O", "BILU"


def class_names(types: Sequence[str]) -> list[str]:
    return [OUTSIDE, *(f"{place}-{name}" for name in types for place in PLACES)] if types else []


def classes_of(tags: Sequence[str | None]) -> list[str | None]:
    """The class names for a sentence's tags: B-TYPE, I-TYPE, "" for none, or None if unknown."""
    goes_on = [
        bool(tag and before and tag == f"I-{before[2:]}")
        for before, tag in zip([None, *tags], [*tags, None], strict=True)
    ]
    return [
        f"{'UBLI'[2 * goes_on[word] + goes_on[word + 1]]}-{tag[2:]}"
        if tag
        else (None if tag is None else OUTSIDE)
        for word, tag in enumerate(tags)
    ]


def span_tags(types: Sequence[str]) -> list[str]:
    """The string of each of `entity_spans.tag_codes`."""
    return ["", *(f"{place}-{name}" for name in types for place in "BI")]
