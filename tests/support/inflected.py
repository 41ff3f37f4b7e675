"""The toy grammar with lemmas and features. A verb's number shows only in its subject."""

import random
from functools import cache

from spacy_fastdep.formats.conllu.sentence import DEPREL, FEATS, FORM, LEMMA, UPOS, XPOS
from spacy_fastdep.pipeline.last_parts import LastParts

from . import toy

PLURALS = {"ferry": "ferries", "frog": "frogge"}


def sentences(count, seed=0):
    chance, found = random.Random(seed), toy.sentences(count, seed)
    for sentence in found:
        number = ""
        for row in sentence.words:
            row[LEMMA] = row[FORM]
            if row[UPOS] == "NOUN":
                row[FEATS] = chance.choice(["Number=Sing", "Number=Plur"])
                if row[FEATS] == "Number=Plur":
                    row[FORM], row[XPOS] = PLURALS.get(row[FORM], row[FORM] + "s"), "NNS"
                number = row[FEATS] if row[DEPREL] == "nsubj" else number
            elif row[UPOS] == "VERB":
                row[LEMMA], row[FEATS] = row[FORM][:-1], f"{number}|NumType=Card"
        sentence.comments[1] = f"# text = {sentence.text().strip()}"
    return found


def write(path, treebank):
    path.write_text("".join(sentence.to_conllu() for sentence in treebank))
    return path


@cache
def _bytes():
    nlp = toy.trained(treebank := sentences(200))
    parts = LastParts(nlp, nlp.get_pipe("fast_dep"), treebank)
    parts.add_repairs()
    parts.add_morphology()
    return nlp.get_pipe("fast_dep").to_bytes()


def pipeline(**config):
    nlp = toy.untrained(**config)
    nlp.get_pipe("fast_dep").from_bytes(_bytes())
    return nlp
