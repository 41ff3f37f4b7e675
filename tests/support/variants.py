"""Every choice that the architecture offers, at toy size."""

import numpy
from thinc.api import fix_random_seed

from spacy_fastdep.model.activations import ACTIVATIONS
from spacy_fastdep.model.outputs import OUTPUTS
from spacy_fastdep.transitions.slots import SLOT_SETS

from . import toy

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 16,
    "depth": 1,
    "embed_size": 100,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": False,
    "pretrained_vectors": None,
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 16, "upstream": "*"}
OWNED = {"encoder": {"kind": "tok2vec"}, "tok2vec": TOK2VEC}
SHARED = {"encoder": {"kind": "tok2vec", "scaffold": True}, "tok2vec": LISTENER}
PRETRAINED = {"words": {"pretrained": True}}
VARIANTS = [
    *({"classifier": {"slots": name}} for name in SLOT_SETS),
    *({"classifier": {"activation": name}} for name in ACTIVATIONS if name != "quartic"),
    *({"classifier": {"output": name}} for name in OUTPUTS if name != "separate"),
    {"classifier": {"extra_layers": 1}},
    {"classifier": {"extra_layers": 3, "extra_activation": "relu", "output": "combined"}},
    {"classifier": {"child_labels": False}},
    {"tags": {"source": "upos"}},
    {"tags": {"source": "xpos", "noise": 0.1}},
    {"tags": {"source": "none"}},
    PRETRAINED,
    {"window": {"segmenter_size": 7, "segmenter_embed_width": 6, "line_breaks": True}},
    {"encoder": {"kind": "bilstm", "depth": 1, "affix_width": 0}},
    toy.SCAN,
    toy.ACCURATE,
    toy.ACCURATE | PRETRAINED | {"tags": {"source": "upos"}, "classifier": {"output": "scaled"}},
    OWNED,
    SHARED,
]


def trained(blocks, steps=150, optimizer=None, seed=0):
    fix_random_seed(seed)
    nlp = toy.untrained(blocks)
    if blocks is SHARED:
        nlp.add_pipe("tok2vec", first=True, config={"model": TOK2VEC})
    data = toy.examples(nlp)
    if "words" in blocks:
        for word in [*toy.NOUNS[1:], *toy.VERBS, *toy.ADJECTIVES, "the", "near", ".", "Newt"]:
            nlp.vocab.set_vector(word, numpy.random.normal(size=10).astype("float32"))
    nlp.initialize(lambda: data)
    toy.fit(nlp, data, steps, optimizer)
    return nlp
