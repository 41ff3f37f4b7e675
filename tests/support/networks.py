"""Random weights and words for the engine."""

import numpy

from spacy_fastdep.engine.arrays import N_FEATURES, Feature, Hidden, Output, Weights, Words
from spacy_fastdep.engine.tables import build_tables
from spacy_fastdep.transitions.slots import THESIS_SLOTS, child_columns

N_WORDS, N_AFFIXES = 12, 9


def random_tables(seed, width=40, n_tags=7, n_labels=5, window=5, loudness=1.0):
    """Past a loudness of about 10, sums clamp and wrap. At 0, every score ties."""
    rng = numpy.random.default_rng(seed)

    def normal(*shape, scale=1.0):
        return (rng.normal(size=shape) * scale * loudness).astype("float32")

    def hidden(**shapes):
        features = {
            name: Feature(normal(values, 3), normal(places, 3, width, scale=0.1))
            for name, (values, places) in shapes.items()
        }
        return Hidden(features, normal(width), numpy.full(width, 2, "float32"))

    def output(n_classes):
        return Output(normal(width, n_classes, scale=0.3), normal(n_classes))

    in_window = {"words": (N_WORDS, window), "affixes": (N_AFFIXES, window)}
    for_parser = {
        "words": (N_WORDS, len(THESIS_SLOTS)),
        "tags": (1 + 2 * n_tags, len(THESIS_SLOTS)),
        "labels": (1 + n_labels, len(child_columns(THESIS_SLOTS))),
    }
    weights = Weights(
        segmenter=hidden(**in_window, spaces=(2, window)),
        starts=output(2),
        tagger=hidden(**in_window),
        tags=output(n_tags),
        parser=hidden(**for_parser),
        actions=output(3),
        labels=output(n_labels),
        slots=THESIS_SLOTS,
        runner_up_margin=3.0,
    )
    for layer in (weights.segmenter, weights.tagger, weights.parser):
        for name in {"affixes", "tags", "labels"} & set(layer.features):
            layer.features[name].vectors[0] = 0
    return build_tables(weights)


def random_words(seed, length):
    rng = numpy.random.default_rng(seed)
    features = rng.integers(0, N_AFFIXES, (length, N_FEATURES)).astype("int32")
    features[:, 0] = rng.integers(0, N_WORDS, length)
    flags = rng.choice(4, length, p=[0.2, 0.7, 0.05, 0.05]).astype("uint8")
    return Words(features, flags, rng.choice([-1, 0, 1], length, p=[0.8, 0.15, 0.05]).astype("i1"))


def assert_same_parses(found, expected):
    for name in ("starts", "tags", "heads", "labels"):
        numpy.testing.assert_array_equal(getattr(found, name), getattr(expected, name), name)
