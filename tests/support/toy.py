"""A made-up treebank that a tiny model learns in a second."""

import random

import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_fastdep.treebanks.docs import gold_docs
from spacy_fastdep.treebanks.sentence import Sentence

MODEL = {
    "@architectures": "spacy_fastdep.Main.v1",
    "hidden_width": 32,
    "word_width": 8,
    "tag_width": 8,
    "label_width": 4,
    "tagger_width": 24,
    "tagger_embed_width": 8,
    "segmenter_width": 8,
    "tagger_dropout": 0.05,
    "parser_dropout": 0.05,
}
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


def untrained(lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("fast_dep", config={"pretrained": None, "model": MODEL, **config})
    return nlp


def fit(nlp, data, steps=150):
    optimizer, losses = Adam(0.01), []
    for step in range(steps):
        losses.append(nlp.update(data[step % 3 :: 3], sgd=optimizer)["fast_dep"])
    return losses


def trained(treebank=None, per_doc=3, seed=0, steps=150):
    fix_random_seed(seed)
    nlp = untrained()
    data = examples(nlp, treebank, per_doc)
    nlp.initialize(lambda: data)
    fit(nlp, data, steps)
    return nlp


def scores(nlp, **options):
    """On sentences that were not trained on."""
    return nlp.evaluate(examples(nlp, sentences(30, seed=99, **options)))
