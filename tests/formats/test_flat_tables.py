"""The tables with a row for each word, sentence, entity or noun chunk."""

from pathlib import Path

import conllu
import duckdb
import pyarrow
import pyarrow.parquet
import pytest
from support import bulk
from support.commands import error_of, python, succeeds
from support.edge_cases import parser, pipeline

from spacy_fastdep import Parser, load

FRENCH = ["Hier, Marie Durand a vanté l'économie du pays. Elle vit à Lyon.", "", "Ça dépend."]
ENGLISH = ["Zoë’s café in Paris sold Microsoft two old robots. It's closed.", " ", "Birds sing."]
LAYOUTS = "sentences", "entities", "noun_chunks"


def rows(model, texts, layout):
    return parser(model).parse(texts).to_arrow(layout).to_pylist()


def test_a_phrase_is_cut_from_the_text_by_its_edges():
    words = rows("fr", FRENCH, "words")

    def phrase(form):
        (word,) = (row for row in words if row["word"] == form)
        return FRENCH[0][words[word["left_edge"]]["offset"] : words[word["right_edge"]]["end"]]

    assert [phrase("économie"), phrase("pays")] == ["l'économie du pays", "du pays"]


def test_the_words_have_a_docs_places():
    docs = pipeline("en_web_fast").pipe(ENGLISH[::2])
    expected = [(t.idx + len(t), t.left_edge.i, t.right_edge.i) for doc in docs for t in doc]
    words = rows("en_web_fast", ENGLISH, "words")
    assert [(row["end"], row["left_edge"], row["right_edge"]) for row in words] == expected


@pytest.mark.parametrize(("model", "texts"), [("fr", FRENCH), ("en_web_fast", ENGLISH)])
@pytest.mark.parametrize(
    ("layout", "spans"), [*zip(LAYOUTS, ["sents", "ents", "noun_chunks"], strict=True)]
)
def test_the_spans_are_a_docs(model, texts, layout, spans):
    expected = [
        (number, span.text, span.start_char, span.end_char, span.label_, span.root.idx)
        for number, doc in enumerate(pipeline(model).pipe(texts))
        for span in getattr(doc, spans)
        if span.text.strip()
    ]
    offsets = {(w["document"], w["position"]): w["offset"] for w in rows(model, texts, "words")}
    label = "NP" if layout == "noun_chunks" else ""
    found = [
        (row["document"], row["text"], row["offset"], row["end"], row.get("label", label))
        + (offsets[row["document"], row["root"]],)
        for row in rows(model, texts, layout)
    ]
    assert found == expected and len(found) > 1
    empty = parser(model).parse([]).to_arrow(layout)
    assert empty.schema == parser(model).parse(texts).to_arrow(layout).schema


@pytest.mark.parametrize("layout", LAYOUTS)
def test_shards_and_threads_change_nothing(layout, tmp_path):
    texts = FRENCH * 500
    records = [{"text": text, "label": n} for n, text in enumerate(texts)]
    source, out = bulk.write_jsonl(tmp_path / "in.jsonl", records), tmp_path / "out.parquet"
    options = "--lang", "fr", "--layout", layout, "--keep-field", "label", "--shard-size", 16
    succeeds("parse", source, *options, "-o", out)
    found = pyarrow.parquet.read_table(out)
    expected = Parser.load("fr", threads=2).parse(texts).to_arrow(layout).drop_columns("source")
    assert found.select(expected.column_names) == expected
    kept = found["input_label" if layout == "entities" else "label"].to_pylist()
    assert list(map(int, kept)) == found["document"].to_pylist()


def test_a_model_with_no_entities_says_so(toy_nlp, tmp_path):
    toy_nlp.to_disk(tmp_path)
    with pytest.raises(ValueError, match="finds no entities"):
        Parser.load(tmp_path).parse(["a"]).to_arrow("entities")


@pytest.mark.parametrize("with_ids", [False, True])
def test_tables_of_several_calls_can_be_joined(with_ids):
    texts = ["Otters eat fish.", "Herons eat frogs.", "Otters eat fish."][: 2 + with_ids]
    results = (
        parser("en").parse([text], ids=[number] if with_ids else None)
        for number, text in enumerate(texts)
    )
    words = pyarrow.concat_tables(result.to_arrow("words") for result in results)
    query = """SELECT a.word, b.word FROM words a JOIN words b USING (source, document, head)
        WHERE a.deprel = 'nsubj' AND b.deprel = 'obj'"""
    pairs = duckdb.from_arrow(words).query("words", query).fetchall()
    assert sorted(pairs) == sorted((text.split()[0], text.split()[2][:-1]) for text in texts)


def test_ids_reach_every_output():
    result = parser("en").parse(["Hi.", "Bye."], ids=pyarrow.array(["a b", "7"]))
    assert result.to_arrow()["id"].to_pylist() == ["a b", "7"]
    assert result.to_arrow("words")["id"].to_pylist() == ["a b", "a b", "7", "7"]
    assert [name for name, _ in bulk.rebuilt(result.to_conllu())] == ["a b", "7"]
    assert parser("en").parse_words([["Hi"]], ids=[12]).to_arrow()["id"].to_pylist() == ["12"]


@pytest.mark.parametrize(
    ("ids", "cause"),
    [(["a"], "1 IDs for 2 texts"), (["a", None], "ID 2 is null"), (["a", 1.5], "ID 2 must be")],
)
def test_bad_ids_are_refused(ids, cause):
    with pytest.raises(ValueError, match=cause):
        parser("en").parse(["Hi.", "Bye."], ids=ids)


def test_probabilities_are_the_components_in_every_output(tmp_path):
    text, nlp = ENGLISH[0], load("en", config={"components.fast_dep.set_probabilities": True})
    expected = [token._.arc_prob for token in nlp(text)]
    result = Parser.load("en", probabilities=True).parse([text])
    assert result.to_arrow("words")["arc_prob"].to_pylist() == expected
    assert result.to_arrow()["arc_prob"].to_pylist() == [expected]
    assert [token._.arc_prob for token in result.to_docs(nlp.vocab)[0]] == expected
    assert min(expected) < 0.99 and "arc_prob" not in rows("en", [text], "words")[0]

    rounded, options = pytest.approx(expected, abs=0.00051), ("parse", "-", "--probabilities")
    output = succeeds(*options, "--output-format", "jsonl", stdin=text).stdout
    assert bulk.read_jsonl(output)[0]["arc_prob"] == rounded
    output = succeeds(*options, stdin=text).stdout
    for written in output, succeeds(*options, stdin=output).stdout:
        words = [w for one in conllu.parse(written) for w in one if isinstance(w["id"], int)]
        assert [float(word["misc"]["ArcProb"]) for word in words] == rounded
        assert written.count("ArcProb") == len(words)


@pytest.mark.parametrize("options", [("jsonl",), ("parquet",), ("parquet", "--layout", "words")])
def test_show_draws_a_table_as_it_draws_conllu(options, tmp_path):
    source = bulk.write_jsonl(tmp_path / "in.jsonl", FRENCH)
    succeeds("parse", source, "-o", table := tmp_path / f"out.{options[0]}", *options[1:])
    succeeds("parse", source, "-o", tmp_path / "out.conllu")
    drawn, expected = (
        [line for line in succeeds("show", path).stdout.splitlines() if ": " not in line]
        for path in (table, tmp_path / "out.conllu")
    )
    assert drawn == expected and any(line.endswith("B-LOC") for line in drawn)
    assert succeeds("show", table, "--sentences", "id=d0").stdout.count("d0: ") == 2
    assert succeeds("show", table, "--html").stdout.count('<mark class="entity"') == 2


def test_show_names_a_table_that_holds_no_trees(tmp_path):
    source = bulk.write_jsonl(tmp_path / "in.jsonl", FRENCH)
    assert "in.jsonl, line 1: this is not a document as `parse`" in error_of("show", source)
    succeeds("parse", source, "-o", tmp_path / "out.parquet", "--layout", "entities")
    assert "has no trees" in error_of("show", tmp_path / "out.parquet")
    (tmp_path / "bad.parquet").write_text("PAR1")
    assert "as Parquet" in error_of("show", tmp_path / "bad.parquet")


@pytest.mark.slow
def test_the_example_finds_who_said_what_in_three_languages():
    output = python(Path(__file__).parents[2] / "examples" / "who_said_what.py").stdout
    assert output.splitlines() == [
        "en | Maria Lopez | say | that the bridge will open in May",
        "fr | Marie Durand | déclarer | que le pont du village est fermé",
        "de | Anna Schmidt | sagen | dass die Brücke im Mai eröffnet wird",
    ]
