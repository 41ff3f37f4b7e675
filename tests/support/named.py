"""The toy grammar with entities: a pond is a PLACE, and "the small" and a noun are a PET."""

from functools import cache

from spacy_fastdep.formats.conllu.entities import add_entities

from . import toy

KINDS = {"window": {}, "scan": toy.SCAN}
# With fewer units, a BiLSTM can't hold the entities beside the tags and the trees.
KINDS["bilstm"] = toy.ACCURATE | {"encoder": toy.ACCURATE["encoder"] | {"width": 24}}


def tags(forms):
    found = ["B-PLACE" if form == "pond" else "" for form in forms]
    for word, form in enumerate(forms):
        if form == "small":
            found[word - 1 : word + 2] = ["B-PET", "I-PET", "I-PET"]
    return found


def sentences(count, seed=0):
    found = toy.sentences(count, seed)
    for sentence in found:
        add_entities(sentence, tags([row[1] for row in sentence.words]))
    return found


@cache
def _bytes(kind):
    toy.fix_random_seed(0)
    nlp = toy.untrained(KINDS[kind])
    data = toy.examples(nlp, sentences(60))
    nlp.get_pipe("fast_dep").initialize(lambda: data, entities=True)
    toy.fit(nlp, data)
    return nlp.get_pipe("fast_dep").to_bytes()


def pipeline(kind="window", **config):
    nlp = toy.untrained(KINDS[kind], **config)
    nlp.get_pipe("fast_dep").from_bytes(_bytes(kind))
    return nlp
