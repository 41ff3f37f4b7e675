"""Plain text is read as paragraphs or as lines, or else the user is asked."""

import textwrap

import pytest
from support import bulk
from support.commands import error_of, succeeds

from spacy_fastdep.files import blocks

PROSE = (
    "The ferry that leaves at dawn carries the workers across the bay and then returns. "
    "Zoë takes it every day, and she never misses it. When the wind is up, it waits in the "
    "harbour until the water is calm enough to cross."
)
JAPANESE = "夜明けに出るフェリーは労働者を湾の向こうへ運び、それから戻ってくる。" * 3
REVIEWS = ["Otters swim in the pond.", "Herons wait", "Frogs jump at dusk. They are loud."]


def texts(given, *options):
    output = succeeds("parse", "-", "--output-format", "jsonl", *options, stdin=given).stdout
    return [row["text"] for row in bulk.read_jsonl(output)]


@pytest.mark.parametrize(
    "lines",
    [
        REVIEWS,
        ["Otters swim.", "Herons wait."],
        [f"{PROSE} {PROSE}", PROSE[:-1], PROSE.lower()],
        ["Storm closes the harbour for a second day", "Mayor opens a new bridge across the bay"]
        * 3,
        ["loved it", "not what i had hoped for, to be honest with you", "ok", "never again"],
        ["good film", "bad film", "nice film"],
        ["とても良い映画でした。", "二度と見ない", "音楽が素晴らしかったと思います。"],
    ],
    ids=range(7),
)
def test_each_line_is_a_document(lines):
    assert texts("\n".join(lines)) == lines


def test_a_stray_blank_line_changes_nothing():
    assert texts("\n".join([*REVIEWS, "", *REVIEWS])) == REVIEWS * 2


def test_a_first_line_that_is_longer_than_a_block(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100)
    assert texts(f"{PROSE}\n{PROSE}") == [PROSE, PROSE]


@pytest.mark.parametrize("width", [20, 40, 72, 120])
def test_wrapped_prose_is_one_paragraph(width):
    assert texts(textwrap.fill(PROSE, width)) == [PROSE]
    assert len(texts(textwrap.fill(JAPANESE, width // 2))) == 1


def test_paragraphs_may_hold_headings_and_lists(edge_cases):
    assert texts((edge_cases / "t05_wrapped.txt").read_bytes()) == [
        "The ferry leaves the north pier at noon."
    ]
    assert len(texts(f"Ferries\n{PROSE}\n\nTake these:\n- A coat.\n- A hat.\n- A map.")) == 2
    assert len(texts("Ferries\nTake these:\n- A coat.\n- A hat.")) == 1


@pytest.mark.parametrize(
    "text",
    [
        textwrap.fill(PROSE.upper(), 60),
        textwrap.fill(PROSE.lower().replace(".", ""), 60),
        "NOTICE\nThe ferry leaves at noon, and it reaches\nOrkney an hour later.\nBe early.",
        "She said:\n- Go home.\nHe said:\n- Not yet.",
        "Great film\nLoved it\nNot bad\n\nAwful\nFine",
    ],
    ids=range(5),
)
def test_what_could_be_either_names_the_option(text):
    assert "--input-format paragraphs or --input-format lines" in error_of("parse", "-", stdin=text)
    assert len(texts(text, "--input-format", "paragraphs")) == text.count("\n\n") + 1
