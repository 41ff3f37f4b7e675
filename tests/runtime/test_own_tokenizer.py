"""Raw text through `Parser` and the commands, cut by the model's own tokenizer."""

import json
import pickle

import conllu
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from support import toy
from support.commands import assert_valid_ud, error_of, python, succeeds
from support.tokenizers import any_text, french, japanese, sentence, tokenizer

from spacy_fastdep import Parser
from spacy_fastdep.errors import UserError
from spacy_fastdep.runtime import blocks
from spacy_fastdep.runtime.annotator import CoreAnnotator


@pytest.fixture(scope="module")
def french_parser():
    """Its trees mean nothing."""
    core = Parser.load()._annotator.core
    return Parser(CoreAnnotator(core, tokenizer("french"), 1, omitted=["entities"]))


def test_the_english_cases(bundled_name, edge_cases):
    cases = list(map(json.loads, (edge_cases / "english.jsonl").read_bytes().splitlines()))
    rows = Parser.load(bundled_name).parse([case["text"] for case in cases]).to_arrow().to_pylist()
    for case, row in zip(cases, rows, strict=True):
        assert " ".join(["", *case.get("words", []), ""]) in " ".join(["", *row["words"], ""])
        ends = [*row["token_starts"][1:], len(row["words"])]
        tokens = zip(row["tokens"], row["token_starts"], ends, strict=True)
        multiword = [token for token, first, end in tokens if end - first > 1]
        assert multiword == case.get("multiword", multiword)


@pytest.mark.parametrize(
    "expected",
    [
        "Sgt. Mbeki and Gov. Hale cite Eq. 2 , cf. Ito et al. ( 1999 )",
        "a co-founder of a semi-final in a well - known e-book",
        "well , she shed its shell and i did nt",
        "call 415-555-0199 or 020.555.0958 about XJ900 , v2.1.0 or notes.txt",
    ],
)
def test_other_english_cases_of_those_kinds(expected):
    text = expected.replace(" ,", ",").replace(" - ", "-").replace(" nt", "nt")
    text = text.replace("( ", "(").replace(" )", ")")
    assert Parser.load().parse([text]).to_arrow()["words"].to_pylist() == [expected.split()]


def test_words_that_their_token_does_not_spell(french_parser):
    parsed = french_parser.parse(["Été du pain", " Du,\tau"])
    table = parsed.to_arrow()
    table.validate(full=True)
    assert table.select(["words", "offsets", "tokens", "token_starts"]).to_pydict() == {
        "words": [["Été", "de", "le", "pain"], ["De", "le", ",", "à", "le"]],
        "offsets": [[0, 4, 4, 7], [1, 1, 3, 5, 5]],
        "tokens": [["Été", "du", "pain"], ["Du", ",", "au"]],
        "token_starts": [[0, 1, 3], [0, 2, 3]],
    }
    rows = [line.split("\t") for line in parsed.to_conllu().splitlines() if "\t" in line]
    assert [(row[0], row[1], row[9]) for row in rows[5:]] == [
        ("1-2", "Du", "SpaceAfter=No|SpacesBefore=\\s"),
        *[("1", "De", "_"), ("2", "le", "_"), ("3", ",", "SpacesAfter=\\t")],
        *[("4-5", "au", "_"), ("4", "à", "_"), ("5", "le", "_")],
    ]


@pytest.mark.parametrize("is_french", [True, False])
def test_every_output_has_the_tokenizer_s_words_in_any_batches(
    is_french, french_parser, monkeypatch
):
    parser = french_parser if is_french else Parser.load()
    own = tokenizer("french" if is_french else "en_ewt_fast")

    @given(st.lists(any_text, max_size=4), st.sampled_from([1, 10**6]))
    def check(texts, batch_size):
        monkeypatch.setattr(blocks, "MAX_BLOCK", batch_size)
        parsed, expected = parser.parse(texts), list(map(own.tokens, texts))
        for row, tokens in zip(parsed.to_arrow().to_pylist(), expected, strict=True):
            assert row["tokens"] == [token for token, _ in tokens]
            assert row["words"] == [word for _, words in tokens for word in words]
            assert set(row["sentence_starts"]) <= set(row["token_starts"])
            for token, first in zip(row["tokens"], row["token_starts"], strict=True):
                assert row["text"].startswith(token, row["offsets"][first])
        forms = [
            line.split("\t")[1] for line in parsed.to_conllu().split("\n") if line[:1].isdigit()
        ]
        assert forms == [
            " ".join(form.split())
            for tokens in expected
            for token, words in tokens
            for form in ([token] if len(words) > 1 else []) + words
        ]

    check()


def test_spacy_s_tokens_on_request():
    text = "An e-mail I can't read."
    wanted = [token.text for token in spacy.blank("en")(text)]
    parser = pickle.loads(pickle.dumps(Parser.load(tokenizer="spacy")))
    assert parser.parse([text]).to_arrow()["tokens"].to_pylist() == [wanted]

    def tokens(*options):
        output = succeeds("parse", "-", "--output-format", "jsonl", *options, stdin=text).stdout
        return json.loads(output)["tokens"]

    assert tokens("--tokenizer", "spacy") == tokens("-m", "en_web_fast") == wanted
    assert tokens() == ["An", "e-mail", "I", "can't", "read", "."]
    assert "--tokenizer must be one of model, spacy" in error_of("parse", "-", "--tokenizer", "x")
    with pytest.raises(UserError, match="model or spacy"):
        Parser.load(tokenizer="x")


def test_a_job_is_not_finished_with_another_tokenizer(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text("I can't.")
    command = "parse", tmp_path / "in", "-o", tmp_path / "out"
    succeeds(*command)
    assert "another tokenizer" in error_of(*command, "--tokenizer", "spacy")


def test_a_model_saved_without_a_tokenizer_keeps_spacy_s(edge_cases):
    parsed = Parser.load(edge_cases.parent / "format-1" / "tables").parse(["a well-read (frog)"])
    wanted = spacy.load(edge_cases.parent / "format-1" / "tables").make_doc("a well-read (frog)")
    assert parsed.to_arrow()["tokens"].to_pylist() == [[token.text for token in wanted]]


@pytest.mark.slow
def test_the_command_imports_no_spacy():
    command = "-X", "importtime", "-m", "spacy_fastdep", "parse", "-"
    result = python(*command, input="I can't.")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "2-3\tcan't" in result.stdout and "numpy" in imported
    assert not imported & {"spacy", "thinc", "regex"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "command, lang, treebank, text, words",
    [
        ("train", "ja", japanese, "猫はパンを見た。", "猫 は パン を 見 た 。"),
        ("distill", "fr", french, "L'homme parle du pain.", "L' homme parle de le pain ."),
    ],
)
def test_training_learns_it(command, lang, treebank, text, words, tmp_path):
    gold, model, output = tmp_path / "gold.conllu", tmp_path / "model", tmp_path / "out.conllu"
    gold.write_text("".join(one.to_conllu() for one in treebank()), "utf-8")
    data = [gold, "--dev", gold]
    if command == "distill":
        silver = tmp_path / "silver.conllu"
        others = (sentence(f"On compte {number} pommes|.") for number in range(200))
        silver.write_text("".join(one.to_conllu() for one in others), "utf-8")
        data = ["--gold", gold, "--silver", silver]
    options = "--lang", lang, "--config", toy.small_config(tmp_path), "--max-steps", 30
    succeeds(command, *data, *options, "-o", model)
    succeeds("parse", "-", "-m", model, "-o", output, "--input-format", "sentences", stdin=text)
    (parsed,) = conllu.parse(output.read_text("utf-8"))
    assert [word["form"] for word in parsed if isinstance(word["id"], int)] == words.split()
    assert_valid_ud(output)
    row = succeeds("parse", "-", "-m", model, "--output-format", "jsonl", stdin=text).stdout
    assert json.loads(row)["words"] == words.split()
