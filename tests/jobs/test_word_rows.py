from pathlib import Path

import pyarrow.parquet
import pytest
from support import bulk
from support.commands import error_of, python, succeeds

from spacy_fastdep import Parser


def test_each_word_has_its_document_sentence_and_head():
    rows = Parser.load().parse(["Birds sing.", "", "Otters swim. They eat fish."]).to_arrow("words")
    names = "id", "document", "sentence", "position", "offset", "word", "head", "head_lemma"
    found = [tuple(row.values()) for row in rows.select(names).to_pylist()]
    assert found[0] == ("1", 0, 0, 0, 0, "Birds", 1, "sing")
    assert found[8:] == [("3", 2, 1, 5, 22, "fish", 4, "eat"), ("3", 2, 1, 6, 26, ".", 4, "eat")]
    assert Parser.load().parse([]).to_arrow("words").schema.types == rows.schema.types


def test_the_shards_change_nothing_and_kept_fields_are_repeated(tmp_path):
    texts = [text * (n % 3 > 0) for n, text in enumerate(bulk.texts(60))]
    records = [{"id": "same", "text": text, "word": n} for n, text in enumerate(texts)]
    source, tables = bulk.write_jsonl(tmp_path / "in.jsonl", records), []
    for size in (1, 1024):
        options = "--layout", "words", "--keep-field", "word", "--shard-size", size
        succeeds("parse", source, *options, "-o", tmp_path / f"{size}.parquet")
        tables.append(pyarrow.parquet.read_table(tmp_path / f"{size}.parquet").to_pydict())
    assert tables[0] == tables[1] and tables[0]["word"][0] == "Case"
    assert tables[0]["document"] == list(map(int, tables[0]["input_word"]))


def test_it_is_only_for_parquet(tmp_path):
    options = "parse", "-", "-o", tmp_path / "out.jsonl", "--layout"
    assert "is for Parquet" in error_of(*options, "words", stdin="Hi")
    assert "one of documents, words" in error_of(*options, "rows", stdin="Hi")


@pytest.mark.slow
def test_the_example_finds_the_same_triples_both_ways():
    triples = [("Otters", "eat", "fish"), ("mayor", "open", "bridge"), ("town", "buy", "ferries")]
    output = python(Path(__file__).parents[2] / "examples" / "triples.py").stdout
    assert output == f"in_sql: {triples}\nin_python: {triples}\n"
