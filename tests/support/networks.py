"""Random weights and words for the engine."""

from dataclasses import replace

import numpy
from hypothesis import strategies as st
from thinc.api import get_current_ops

from spacy_fastdep.model import parameters
from spacy_fastdep.model.activations import ACTIVATIONS
from spacy_fastdep.model.architectures import build_main_v1
from spacy_fastdep.model.outputs import OUTPUTS
from spacy_fastdep.runtime.engine.arrays import LabelSets
from spacy_fastdep.runtime.engine.tables import build_tables
from spacy_fastdep.runtime.text.words import N_FEATURES, Words
from spacy_fastdep.runtime.weights import export
from spacy_fastdep.storage.inventory import Inventory
from spacy_fastdep.storage.model_files import SavedModel
from spacy_fastdep.transitions.slots import SLOT_SETS

N_WORDS, N_AFFIXES = 12, 9


def random_tables(
    seed, n_tags=7, n_labels=5, loudness=1.0, n_entity_types=0, prunes=False, **blocks
):
    """Past a loudness of about 10, sums clamp and wrap. At 0, every score ties."""
    inventory = Inventory(
        labels=tuple((f"label{n}", "") for n in range(n_labels)),
        tags=tuple(("X", f"tag{n}") for n in range(n_tags)),
        words=("", *"abcdefghijk"),
        word_counts=(1,) * N_WORDS,
        affixes=("", *(f">{letter}" for letter in "abcdefgh")),
    )
    if blocks.get("tags", {}).get("source", "tagger") == "tagger" or blocks.get("encoder", {}).get(
        "scaffold"
    ):
        inventory = replace(inventory, entity_types=tuple(f"T{n}" for n in range(n_entity_types)))
    numpy.random.seed(seed)
    get_current_ops().xp.random.seed(seed)
    narrow = {"words": {"width": 3}, "tags": {"width": 3}, "window": {"embed_width": 3}}
    blocks |= {name: block | blocks.get(name, {}) for name, block in narrow.items()}
    model = build_main_v1(**blocks).initialize(Y=inventory.sizes)
    arrays = parameters.dump(model)
    for name, array in arrays.items():
        if not name.endswith("mean_square"):
            noise = numpy.random.normal(0, 0.1, array.shape) * (not name.endswith(".E"))
            array[:] = (array + noise) * loudness * 2
    weights = export(SavedModel(model.attrs["settings"], inventory, arrays))
    if prunes and model.attrs["settings"].predicts_tags:
        allowed = numpy.random.random((n_tags, 3, 2, n_labels)) < 0.3
        allowed[..., -1] |= ~allowed.any(axis=-1)
        weights = weights._replace(label_sets=LabelSets(numpy.arange(n_tags) % 3, allowed))
    return build_tables(weights)


def random_words(seed, length, n_tags=0):
    rng = numpy.random.default_rng(seed)
    features = rng.integers(0, N_AFFIXES, (length, N_FEATURES)).astype("int32")
    features[:, 0] = rng.integers(0, N_WORDS, length)
    flags = rng.choice([0, 1, 2, 3, 5, 7], length, p=[0.2, 0.55, 0.04, 0.04, 0.15, 0.02]).astype(
        "uint8"
    )
    starts = rng.choice([-1, 0, 1], length, p=[0.8, 0.15, 0.05]).astype("int8")
    return Words(features, flags, starts, rng.integers(0, n_tags + 1, length).astype("uint16"))


def assert_same_parses(found, expected):
    for name in ("starts", "tags", "heads", "labels", *found.keys() & {"entities"}):
        numpy.testing.assert_array_equal(found[name], expected[name], name)


def block(**choices):
    return st.fixed_dictionaries({key: st.sampled_from(values) for key, values in choices.items()})


WIDTHS = [1, 32, 33, 130, 192, 420]
any_tables = st.builds(
    random_tables,
    seed=st.integers(0, 10**6),
    n_entity_types=st.sampled_from([0, 1, 18, 60]),
    prunes=st.booleans(),
    n_tags=st.sampled_from([1, 2, 16, 17, 77, 200]),
    n_labels=st.sampled_from([1, 5, 50, 210]),
    loudness=st.sampled_from([1.0, 1.0, 1.0, 0.0, 0.1, 3.0, 30.0, 1e6]),
    tags=block(source=["tagger", "tagger", "xpos", "none"]),
    window=block(
        size=[5, 1, 3, 9],
        tagger_width=WIDTHS,
        segmenter_width=WIDTHS[:3],
        segmenter_size=[0, 7, 1, 9],
        segmenter_embed_width=[0, 2],
        line_breaks=[True, False],
    ),
    encoder=st.just({})
    | block(
        kind=["bilstm"],
        width=[16, 5, 40],
        depth=[1, 2, 3],
        affix_width=[3, 0],
        scaffold=[True, False],
    ),
    classifier=block(slots=list(SLOT_SETS), width=WIDTHS, output=["separate", "combined"])
    | block(
        slots=list(SLOT_SETS),
        child_labels=[True, False],
        width=WIDTHS[:4],
        activation=list(ACTIVATIONS),
        extra_layers=[0, 1, 2],
        extra_activation=list(ACTIVATIONS),
        output=list(OUTPUTS),
    ),
)
any_tables |= st.builds(
    random_tables,
    seed=st.integers(0, 10**6),
    n_entity_types=st.sampled_from([0, 1, 18, 60]),
    prunes=st.booleans(),
    n_tags=st.sampled_from([1, 17, 77]),
    loudness=st.sampled_from([1.0, 1.0, 1.0, 0.0, 0.1, 3.0, 30.0, 1e6]),
    window=block(size=[5, 3], tagger_width=[32, 5]),
    encoder=block(kind=["scan"], width=[32, 64, 96], size=[3, 1]),
    classifier=block(
        slots=list(SLOT_SETS), width=[128, 32, 96], activation=["quartic", "quartic", "tanh"]
    ),
)
any_words = st.builds(random_words, st.integers(0, 10**6), st.integers(1, 90))
