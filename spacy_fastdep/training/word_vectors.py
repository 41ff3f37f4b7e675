"""Pretrained word vectors, copied from the Vocab so that the saved model stands alone."""

from dataclasses import replace

import numpy
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..errors import UserError
from ..runtime.text.spelling import plain, word_key
from ..storage.inventory import Inventory
from ..storage.settings import WordSettings
from .counts import CorpusCounts


def adopt(
    vocab: Vocab, inventory: Inventory, corpus: CorpusCounts, settings: WordSettings
) -> tuple[Inventory, numpy.ndarray]:
    """The inventory, with the vectors' commonest words added, and a vector for each word.

    The vectors are zero where a word has none, and otherwise about 1 long: under longer ones,
    each step would move a projected vector far more than it moves a learned one.
    """
    if not vocab.vectors.size:
        raise UserError(
            "words.pretrained is set, but the pipeline has no vectors: name some with --vectors or "
            "paths.vectors, or set it to false"
        )
    # spaCy keeps vectors in order of frequency. floret has no words, and serves any spelling.
    keys = sorted(vocab.vectors.key2row, key=vocab.vectors.key2row.get)
    spellings: dict[str, str] = {}
    for text in [*(vocab.strings[key] for key in keys if key in vocab.strings), *corpus.texts]:
        key = word_key(plain(text))
        # The lower-case spelling wins: "rose", not "Rose".
        if (key not in spellings or text == key) and vocab.has_vector(text):
            spellings[key] = text

    counts = corpus.count_by(word_key)
    unlisted = [word for word in spellings if word not in inventory.word_rows]
    unlisted.sort(key=lambda word: word not in counts)
    added = tuple(unlisted[: max(settings.max_pretrained - len(inventory.words), 0)])
    inventory = replace(
        inventory,
        words=inventory.words + added,
        word_counts=inventory.word_counts + tuple(counts[word] for word in added),
    )
    vectors = numpy.zeros((len(inventory.words), vocab.vectors_length), "float32")
    for row, word in enumerate(inventory.words):
        if row and word in spellings:
            vectors[row] = to_numpy(vocab.get_vector(spellings[word]))
    if vectors.any():
        vectors /= numpy.sqrt(numpy.square(vectors).sum() / vectors.any(axis=1).sum())
    return inventory, vectors
