import re
from pathlib import Path

import pytest

from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM, HEAD, UPOS
from spacy_fastdep.treebanks.constituency.patterns import HeadTable, LabelTable

BLOCKS = Path(__file__).with_name("constructions.txt").read_text("utf-8").strip().split("\n\n")[1:]
CASES = [
    pytest.param(tree, *analysis.split(": ", 1), id=f"{name}, {analysis.partition(':')[0]}")
    for name, tree, *analyses in map(str.splitlines, BLOCKS)
    for analysis in analyses
]


def arcs(sentence):
    return " ".join(f"{row[FORM]}/{row[DEPREL]}/{row[HEAD]}" for row in sentence.words)


def without_function_tags_or_traces(tree):
    tree = re.sub(r"\(-NONE- [^)]+\)", "", re.sub(r"(\([A-Z]+)[-=]\S+", r"\1", tree))
    while (pruned := re.sub(r"\([A-Z]+ +\)", "", tree)) != tree:
        tree = pruned
    return tree


@pytest.mark.parametrize(("tree", "scheme", "expected"), CASES)
def test_construction(convert, tree, scheme, expected):
    assert [arcs(sentence) for sentence in convert(tree, scheme)] == [expected]


@pytest.mark.parametrize(("tree", "scheme", "expected"), [c for c in CASES if "*" in c.id])
def test_construction_without_function_tags_or_traces(convert, tree, scheme, expected):
    (sentence,) = convert(without_function_tags_or_traces(tree), scheme)
    assert arcs(sentence) == expected


def test_universal_tags_depend_on_the_relation(convert):
    (sentence,) = convert(
        "(S (NP (DT That)) (VP (VBZ has) (RB n't) (VP (VBN had) (NP (DT that) (NN effect))"
        " (PP (TO to) (NP (NNP Bo))) (SBAR (IN since) (S (NP (NN nobody)) (VP (VBZ is)"
        " (ADJP (JJ keen) (S (VP (TO to) (VP (VB pay) (NP (# #) (CD 5)))))))))))  (. .))"
    )
    expected = "PRON AUX PART VERB DET NOUN ADP PROPN SCONJ PRON AUX ADJ PART VERB SYM NUM PUNCT"
    assert [row[UPOS] for row in sentence.words] == expected.split()


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("`` ``|UH No|, ,|'' ''|PRP I|VBD said|. /.", '"No," I said.'),
        ("'' \"|UH No|'' \"|CC or|'' \"|UH yes|'' \"", '"No" or "yes"'),
        ("`` `|NN Eel|'' '|NNS boys|POS '|NN pie", "'Eel' boys' pie"),
        ("PRP I|MD ca|RB n't|CC and|MD can|RB not|. /?", "I can't and cannot?"),
        ("$ $|CD 1\\/2|CC or|CD 5|NN %|SYM \\*", "$1/2 or 5% *"),
        ("NN a|-LRB- -LSB-|NN b|-RRB- -RSB-|-LRB- -LCB-|LS -LRB-c-RRB-|-RRB- -RCB-", "a [b] {(c)}"),
        ("NN sea|HYPH -|NN wall|: --|NN cafe\u0301", "sea-wall -- caf\u00e9"),
        ("NN a\u2028b|NN \x85c\xa0", "a b c"),
    ],
)
def test_spelling_and_spacing_are_restored(convert, words, text):
    (sentence,) = convert("(FRAG " + "".join(f"({word})" for word in words.split("|")) + ")")
    assert sentence.comments[-1] == f"# text = {text}"


def test_a_misspelled_rule_is_refused():
    with pytest.raises(ValueError, match="unknown mark, 'SUBJ'"):
        HeadTable("S <NP+SUBJ")
    with pytest.raises(ValueError, match="the side"):
        LabelTable("obj NP VP VB")
