"""Tags and relations that UD forbids."""

import numpy
import pytest
from support import toy

from spacy_fastdep.formats.conllu.sentence import DEPREL
from spacy_fastdep.runtime.repairs import Repair, repair_table
from spacy_fastdep.training.repairs import kept, learn

TAGS = [("VERB", "VB"), ("NOUN", "NN"), ("PRON", "PRP"), ("ADP", "IN"), ("ADV", "RB")]
RELATIONS = ["root", "nsubj", "obj", "iobj", "obl", "advmod", "fixed", "flat", "compound"]
REPAIRS = [
    Repair("mismatched", "ADP", "advmod", "advmod", "ADV", "RB"),
    Repair("backward", "NOUN", "flat", "compound"),
    Repair("repeated", "NOUN", "nsubj", "obl"),
    Repair("repeated", "NOUN", "obj", "obl"),
    Repair("repeated", "PRON", "obj", "iobj"),
]


@pytest.mark.parametrize(
    "parse, expected",
    [
        ("NN 2 nsubj, NN 2 nsubj, VB 2 root, NN 2 nsubj", "NN obl, NN nsubj, VB root, NN obl"),
        ("VB 0 root, NN 0 obj, NN 0 obj, NN 2 obj", "VB root, NN obj, NN obl, NN obj"),
        ("PRP 1 obj, VB 1 root, PRP 1 obj, NN 1 obj", "PRP iobj, VB root, PRP iobj, NN obj"),
        ("NN 1 flat, NN 1 root, NN 1 flat", "NN compound, NN root, NN flat"),
        (
            "VB 0 root, IN 0 advmod, IN 0 advmod, NN 2 fixed",
            "VB root, RB advmod, IN advmod, NN fixed",
        ),
    ],
)
def test_repairing(parse, expected):
    xpos = [tag for _, tag in TAGS]
    tags, heads, labels = zip(*map(str.split, parse.split(",")), strict=True)
    outputs = {
        "tags": numpy.array(list(map(xpos.index, tags)), "uint16"),
        "heads": numpy.array(list(map(int, heads)), "int32"),
        "labels": numpy.array(list(map(RELATIONS.index, labels)), "uint16"),
    }
    repair_table(REPAIRS, TAGS, RELATIONS).repair(*map(outputs.get, ("heads", "tags", "labels")))
    found = zip(outputs["tags"], outputs["labels"], strict=True)
    assert ", ".join(f"{xpos[tag]} {RELATIONS[label]}" for tag, label in found) == expected


def test_only_the_rules_that_a_treebank_obeys_are_learned_or_kept():
    def rules(repairs):
        return {repair[:3] for repair in repairs}

    treebank, double = toy.sentences(30), ("repeated", "NOUN", "obj")
    found = learn(treebank, [], TAGS, RELATIONS)
    assert {double, ("repeated", "NOUN", "nsubj")} <= rules(found)
    for row in (row for sentence in treebank for row in sentence.words):
        row[DEPREL] = row[DEPREL].replace("obl", "obj")
    assert double not in rules(learn(treebank, [], TAGS, RELATIONS))
    assert double not in rules(left := kept(found, treebank))
    assert ("repeated", "NOUN", "nsubj") in rules(left)
