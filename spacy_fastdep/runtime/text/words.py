"""Words as the engine reads them."""

from typing import Any, NamedTuple

import numpy

# Columns of `Words.features`. Row 0 is the unknown word, and the blank affix.
WORD, SHAPE, FIRST_AFFIX, N_FEATURES = 0, 1, 2, 8
# Bits of `Words.flags`. A word that ends a line is followed by a space too.
SPACE_AFTER, OPENS_PARAGRAPH, ENDS_LINE = 1, 2, 4
N_SPACINGS = 3


def spacings(flags: numpy.ndarray) -> numpy.ndarray:
    """What follows each word: 0 for nothing, 1 for a space and 2 for a line break."""
    return (flags & SPACE_AFTER > 0).astype("int32") + (flags & ENDS_LINE > 0)


class Words(NamedTuple):
    """The words of any number of texts, end to end, without whitespace tokens."""

    features: numpy.ndarray  # int32 (words, N_FEATURES)
    flags: numpy.ndarray  # uint8
    starts: numpy.ndarray  # int8: 1 starts a sentence, -1 does not, 0 is for the model to say
    tags: numpy.ndarray | None = None  # uint16: 1 + the class of an outside tag, or 0
    vectors: Any = None  # float32 (words, width) from an outside encoder, on the engine's device
