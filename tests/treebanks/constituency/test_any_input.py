"""Whatever goes in, what comes out is a valid tree or a clear error."""

import random
import re
from pathlib import Path

import pytest

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import parse_conllu
from spacy_fastdep.treebanks.constituency.convert import SCHEMES

LINES = Path(__file__).with_name("constructions.txt").read_text("utf-8").splitlines()
TREES = "\n".join(f"( {line} )" for line in LINES if line.startswith("("))
LABELS = sorted(
    {*re.findall(r"\(([^\s()]+) (?=\()", TREES), "EDITED", "UCP", "CONJP", "WHADVP-1", "NN", ","}
)
LEAVES = re.findall(r"\([^\s()]+ [^\s()]+\)", TREES)
LEAVES += ["(`` ``)", "('' '')", "(-LRB- -LRB-)", "(-RRB- -RRB-)", "(PRN x)", "(WHNP x)", "(? _)"]
LEAVES += ["(RB as) (RB well) (IN as)", "(IN because) (IN of)", "(DT each) (JJ other)"] * 3
COLUMNS = (
    "#begin document (d); part 0\nd 0 0 Eels NNS (TOP(S(NP*) -\nd 0 1 swim VBP (VP*))) -\n\n" * 3
)
DAMAGE = [
    b"(",
    b")",
    b" ",
    b"\n",
    b"\t",
    b"\r",
    b"*",
    b"#",
    b"\0",
    b"\xff",
    b"\xc2\x85",
    b"-1",
    b"",
]


def random_tree(rng, depth=0):
    if depth and rng.random() < depth / 4:
        return rng.choice(LEAVES)
    children = " ".join(random_tree(rng, depth + 1) for _ in range(rng.randint(1, 4)))
    return f"({rng.choice(LABELS)} {children})"


def random_trees(count):
    rng = random.Random(0)
    return "\n".join(random_tree(rng) for _ in range(count))


def assert_sound(sentences):
    """The CoNLL-U reader refuses cycles, second roots and broken columns."""
    written = "".join(sentence.to_conllu() for sentence in sentences)
    read = list(parse_conllu(written.splitlines(), "output", Faults()))
    assert [sentence.rows for sentence in read] == [sentence.rows for sentence in sentences]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_any_balanced_brackets_give_a_tree(convert, scheme):
    sentences = convert(random_trees(1000), scheme, keep_edited=True)
    assert len(sentences) > 950
    assert_sound(sentences)


@pytest.mark.parametrize("sample", [TREES[:600], COLUMNS], ids=["brackets", "columns"])
def test_damaged_files_give_trees_or_clear_errors(convert, sample):
    rng, n_refused = random.Random(0), 0
    for _ in range(300):
        content = bytearray(sample[: sample.rindex("\n")].encode())
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(content))
            content[at : at + rng.randint(0, 3)] = rng.choice(DAMAGE)
        scheme = rng.choice(SCHEMES)
        assert_sound(convert(bytes(content), scheme, faults=Faults(skip=True)))
        try:
            convert(bytes(content), scheme)
        except UserError:
            n_refused += 1
    assert 0 < n_refused < 300


def test_ud_output_passes_the_validator(convert, validate):
    validate(convert(TREES, name="a.mrg") + convert(random_trees(200), name="b c.mrg"))
