import gzip
from pathlib import Path

import pytest

from spacy_fastdep.errors import FileError, UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM
from spacy_fastdep.treebanks.constituency.builder import MAX_DEPTH
from spacy_fastdep.treebanks.constituency.convert import (
    SCHEMES,
    Omissions,
    is_tree_file,
    looks_like_trees,
)

OTTERS = "(S (NP-SBJ (NNS Otters))\n   (VP (VBP swim)))"
HERONS = "(S (NP-SBJ (NNS Herons))\n   (VP (VBP wait)))"
BOTH = f"( {OTTERS} )\n( {HERONS} )\n"
COLUMNS = """#begin document (nw/x/00/x_0001); part 000
nw/x/00/x_0001  0  0  Otters  NNS  (TOP(S(NP*)  -  -  -  -  *  -
nw/x/00/x_0001  0  1    swim  VBP      (VP*)))  -  -  -  -  *  -

#end document
#begin document (nw/x/00/x_0002); part 000
nw/x/00/x_0002  0  0  Herons  NNS  (TOP(S(NP*)  -  -  -  -  *  -
nw/x/00/x_0002  0  1    wait  VBP      (VP*)))  -  -  -  -  *  -

#end document
"""


def texts(sentences):
    return [sentence.text().strip() for sentence in sentences]


def root_word(sentence):
    (word,) = (row[FORM] for row in sentence.words if row[DEPREL] == "root")
    return word


@pytest.mark.parametrize("scheme", SCHEMES)
def test_p01_traces_and_escapes(convert, edge_cases, scheme):
    (sentence,) = convert((edge_cases / "p01_traces.mrg").read_bytes(), scheme)
    assert " ".join(row[FORM] for row in sentence.words) == "The gate was shut ( 1/2 way ) ."
    assert root_word(sentence) == "shut"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_p02_ontonotes(convert, edge_cases, scheme):
    content, omissions = (edge_cases / "p02_ontonotes.parse").read_bytes(), Omissions()
    (sentence,) = convert(content, scheme, omissions=omissions)
    assert texts([sentence]) == ["um the salt-marsh path flooded."]
    assert (len(sentence.words), root_word(sentence)) == (8, "flooded")
    assert omissions.describe() == ["left out 1 tree with no words, or only traces"]
    (sentence,) = convert(content, scheme, keep_edited=True)
    assert sentence.words[0][DEPREL] == {"ud": "reparandum", "clear": "dep"}[scheme]


def test_p03_unbalanced(convert, edge_cases):
    with pytest.raises(FileError, match="line 1: unbalanced"):
        convert((edge_cases / "p03_unbalanced.mrg").read_bytes())


@pytest.mark.parametrize(
    "content",
    [
        BOTH.replace("\n", " "),
        BOTH.replace("\n", "\r\n").encode("utf-8-sig"),
        BOTH.encode("utf-16"),
        BOTH.replace("\n   ", "\n"),
        BOTH.replace("( (", "(("),
        BOTH.replace("( (", "(\n("),
        f"*x*x*x*\n*x*  Copyright (C) 1990  *x*\n\n{BOTH}",
        f"(TOP {OTTERS})\n\n(ROOT {HERONS})",
        f"{OTTERS}\n{HERONS}",
        f"{OTTERS} {HERONS}",
        COLUMNS,
        COLUMNS.replace("  ", "\t").replace("\n\n", "\n"),
        "\n".join(line for line in COLUMNS.splitlines() if line.startswith("nw")),
    ],
)
def test_layouts_give_the_same_rows(convert, content):
    assert [s.rows for s in convert(content)] == [s.rows for s in convert(BOTH)]


def test_compressed_file(convert):
    sentences = convert(gzip.compress(BOTH.encode()), name="A.MRG.GZ")
    assert texts(sentences) == ["Otters swim", "Herons wait"]
    assert [(Path(s.source).name, s.line) for s in sentences] == [("A.MRG.GZ", 1), ("A.MRG.GZ", 3)]


def test_ids_differ_across_folders_and_documents_are_named(convert):
    sentences = convert(BOTH, name="00/a b.mrg") + convert(BOTH, name="01/a b.mrg")
    ids = {sentence.comments[-2] for sentence in sentences}
    assert len(ids) == 4 and all(text.startswith("# sent_id = a_b-") for text in ids)
    assert [sentence.opens_paragraph for sentence in sentences] == [True, False, True, False]
    assert [sentence.comments[0] for sentence in convert(COLUMNS)] == [
        "# newdoc id = nw/x/00/x_0001",
        "# newdoc id = nw/x/00/x_0002",
    ]


def test_trees_that_are_no_sentence_are_counted(convert):
    omissions = Omissions()
    content = "(())\n( (CODE <TURN>))\n(TOP (EDITED (DT a)) (CODE x))\n(TOP (XX a) (XX b))\n"
    content += "( (S (CODE <A>) (VP (VB Row)) (SU /)))"
    assert texts(convert(content, omissions=omissions)) == ["Row"]
    assert omissions == Omissions(n_empty=1, n_markup=1, n_edited=1, n_unparsed=1)
    assert len(omissions.describe()) == 4


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (BOTH.replace("swim)))", "swim))"), 1, "lacks 1 closing"),
        (BOTH.replace("swim)))", "swim))").replace("\n", " "), 1, "lacks 1 closing"),
        (f"{OTTERS[:-1]}\n{HERONS}", 1, "lacks 1 closing"),
        (BOTH.replace("swim)))", "swim))))"), 2, r"from line 1 has a \) too many"),
        (BOTH.replace("Otters))", "Otters))))"), 2, r"from line 1 has a \) too many"),
        (f"{OTTERS.replace('Otters))', 'Otters)))')}\n{HERONS}", 2, r"a \) too many"),
        (BOTH.replace("(VBP swim)", "swim"), 2, "'swim' has no tag"),
        (BOTH.replace("Otters", "Sea otters"), 1, "'otters' has no tag"),
        (BOTH.replace("VBP swim", "VBP"), 2, "lacks a tag or a word"),
        (BOTH.replace("swim", "sw\xe9m").encode("latin-1"), 2, "not UTF-8"),
        (f"My trees\n( {HERONS} )", 1, "expected a bracketed tree, found 'My'"),
        ("(X " * 100_000 + f"\n( {HERONS} )", 1, f"more than {MAX_DEPTH} deep"),
        (COLUMNS.replace("(VP*)))", "(VP*))", 1), 2, "lacks 1 closing"),
        (COLUMNS.replace("(VP*)))", "(VP*))))", 1), 3, r"a \) too many"),
        (COLUMNS.replace("(NP*)", "(NP*)))", 1), 3, "outside the sentence's tree"),
        (COLUMNS.replace("swim  VBP", "swim"), 3, "column 6"),
        (COLUMNS.replace("1    swim", "2    swim"), 3, "expected word 1"),
        (COLUMNS.replace("swim  VBP      (VP*)))  -  -  -  -  *", ""), 3, "at least 6"),
        (COLUMNS.replace("swim", "sw\xe9m").encode("latin-1"), 3, "not UTF-8"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_fault_names_its_line_and_can_be_skipped(convert, content, line, cause):
    with pytest.raises(FileError, match=cause) as caught:
        convert(content)
    assert caught.value.line == line
    faults = Faults(skip=True)
    assert texts(convert(content, faults=faults)) == ["Herons wait"]
    assert faults.n_skipped == 1


def test_stray_text_does_not_cost_the_tree_before_it(convert):
    faults = Faults(skip=True)
    sentences = convert(f"( {OTTERS} )\nPage 2\n( {HERONS} )", faults=faults)
    assert (texts(sentences), faults.n_skipped) == (["Otters swim", "Herons wait"], 1)


def test_a_skeleton_is_explained_once(convert):
    skeleton = COLUMNS
    for word in ("Otters", "swim", "Herons", "wait"):
        skeleton = skeleton.replace(word, "[WORD]")
    with pytest.raises(FileError, match="line 2: this is a CoNLL-2012 skeleton"):
        convert(skeleton, name="x.v4_gold_skel")
    faults = Faults(skip=True)
    assert (convert(skeleton, faults=faults), faults.n_skipped) == ([], 1)


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("level", ["(VP (VB go) ", "(NP (NP (NN eel)) (CC or) ", "(SBAR "])
def test_the_deepest_allowed_tree_converts(convert, scheme, level):
    depth = MAX_DEPTH - 2
    (sentence,) = convert(level * depth + "(NN end)" + ")" * depth, scheme)
    assert sentence.heads.count(0) == 1 and sentence.words[-1][FORM] == "end"


def test_unknown_scheme(convert):
    with pytest.raises(UserError, match="choose ud or clear"):
        convert(BOTH, "stanford")


def test_files_are_recognised():
    names = ["WSJ_0001.MRG", "a.parse.xz", "a.ptb", "a.tree", "a.v4_gold_conll.gz", "a.gold_skel"]
    assert all(is_tree_file(Path(name)) for name in names)
    assert not any(is_tree_file(Path(name)) for name in ["a.conll", "a.conllu.gz", "a.onf", "-"])
    assert all(looks_like_trees(text.splitlines()) for text in [BOTH, OTTERS, "(ROOT\n", COLUMNS])
    others = ["", "(An aside.) Then prose.", "# text = a\n1\ta\ta\tX\tX\t_\t0\troot\t_\t_"]
    assert not any(looks_like_trees(text.splitlines()) for text in others)
