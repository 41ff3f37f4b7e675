"""A made-up treebank that a tiny model learns in a second."""

import random

import spacy
from spacy.training import Example
from thinc.api import Adam, Config, fix_random_seed, warmup_linear

from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.pipeline.docs.conllu import gold_docs
from spacy_fastdep.pipeline.examples import gold_batch
from spacy_fastdep.pipeline.loading import needs_tags
from spacy_fastdep.recipes.recipe import bundled_configs

BLOCKS = {
    "words": {"width": 8},
    "tags": {"width": 8},
    "window": {"embed_width": 8, "tagger_width": 24, "segmenter_width": 8, "dropout": 0.05}
    | {"segmenter_size": 0, "line_breaks": False},
    "encoder": {"width": 12, "affix_width": 8, "dropout": 0.05},
    # This grammar has no exceptions. Without smoothing the scores grow without end, and with
    # them the quartic units, until one step of the optimizer undoes all that was learned.
    "classifier": {"width": 32, "label_width": 4, "dropout": 0.05, "smoothing": 0.03}
    | {"slots": "thesis"},
}
# The shape of configs/accurate.cfg.
ACCURATE = {
    "tags": {"source": "none"},
    "encoder": {"kind": "bilstm", "scaffold": True},
    "classifier": {"slots": "compact"},
}
SCAN = {"encoder": {"kind": "scan", "width": 32}}
NOUNS = ["otter", "heron", "frog", "pond", "reed", "ferry"]
VERBS = ["sees", "follows", "likes"]
ADJECTIVES = ["grey", "small"]


def sentences(count, seed=0, crossing=False):
    """With `crossing`, half end in "of NOUN", which belongs to the subject."""
    rng = random.Random(seed)
    return [_sentence(rng, number, crossing) for number in range(count)]


def _sentence(rng, number, crossing):
    words = []  # (name, form, UPOS, XPOS, the head's name, relation)

    def phrase(name, head, relation):
        words.append((None, "the", "DET", "DT", name, "det"))
        if rng.random() < 0.4:
            words.append((None, rng.choice(ADJECTIVES), "ADJ", "JJ", name, "amod"))
        words.append((name, rng.choice(NOUNS), "NOUN", "NN", head, relation))

    phrase("subject", "verb", "nsubj")
    words.append(("verb", rng.choice(VERBS), "VERB", "VBZ", None, "root"))
    phrase("object", "verb", "obj")
    if rng.random() < 0.5:
        words.append((None, "of" if crossing else "near", "ADP", "IN", "place", "case"))
        phrase("place", *(("subject", "nmod") if crossing else ("verb", "obl")))
    words.append((None, ".", "PUNCT", ".", "verb", "punct"))
    ids = {word[0]: i for i, word in enumerate(words, 1)} | {None: 0}
    rows = [
        [str(i), form, "_", upos, xpos, "_", str(ids[head]), relation, "_", "_"]
        for i, (_, form, upos, xpos, head, relation) in enumerate(words, 1)
    ]
    text = " ".join(row[1] for row in rows)
    return Sentence(rows, [f"# sent_id = {number}", f"# text = {text}"])


def write(path, count=60, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(sentence.to_conllu() for sentence in sentences(count, **options)))
    return path


def examples(nlp, treebank=None, per_doc=3):
    docs = gold_docs(nlp.vocab, sentences(60) if treebank is None else treebank, per_doc)
    return [Example(bare(doc), doc) for doc in docs]


def bare(doc):
    words, spaces = zip(*((token.text, bool(token.whitespace_)) for token in doc), strict=True)
    return spacy.tokens.Doc(doc.vocab, list(words), list(spaces))


def model(**blocks):
    merged = {name: BLOCKS.get(name, {}) | blocks.get(name, {}) for name in BLOCKS | blocks}
    return {"@architectures": "spacy_fastdep.Main.v1", **merged}


def small_config(folder):
    """`fast.cfg`, with a model and a budget to suit this treebank."""
    config = Config().from_str(bundled_configs()["fast"].read_text(), interpolate=False)
    config["components"]["fast_dep"]["model"] = model()
    del config["scaling"]
    config["training"].update(max_steps=300, eval_frequency=150)
    config["training"]["batcher"]["size"] = 100
    config["training"]["optimizer"]["learn_rate"]["initial_rate"] = 0.01
    config.to_disk(folder / "small.cfg")
    return folder / "small.cfg"


def untrained(blocks=None, lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("fast_dep", config={"pretrained": None, "model": model(**blocks or {}), **config})
    return nlp


def fit(nlp, data, steps=150, optimizer=None):
    optimizer, losses = optimizer or Adam(warmup_linear(0.015, 0, steps)), []
    for step in range(steps):
        losses.append(nlp.update(data[step % 3 :: 3], sgd=optimizer)["fast_dep"])
        optimizer.step_schedules()
    return losses


def trained(treebank=None, per_doc=3, seed=0, steps=150, blocks=None):
    fix_random_seed(seed)
    nlp = untrained(blocks)
    data = examples(nlp, treebank, per_doc)
    nlp.initialize(lambda: data)
    fit(nlp, data, steps)
    return nlp


def batch(nlp, data):
    """What the model would be shown for these examples."""
    trainer = nlp.get_pipe("fast_dep").trainer
    return trainer.make_batch(gold_batch(data, trainer), trainer.oracle)


def scores(nlp, **options):
    """On sentences that were not trained on, with gold tags if the model needs them."""
    data = examples(nlp, sentences(30, seed=99, **options))
    for example in data if needs_tags(nlp) else ():
        example.predicted.from_array(["POS", "TAG"], example.reference.to_array(["POS", "TAG"]))
    return nlp.evaluate(data)
