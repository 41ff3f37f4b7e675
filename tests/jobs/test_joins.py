"""Results can be joined to the records that they came from."""

import datetime
import json
import os
import sys

import conllu
import pyarrow
import pyarrow.parquet
import pytest
import spacy
from spacy.tokens import DocBin
from support import bulk, toy
from support.commands import assert_valid_ud, error_of, succeeds

from spacy_fastdep.formats import paragraphs, records


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(kind, *arguments):
    """A dictionary for each row or Doc."""
    name = f"out.{kind}"
    succeeds("parse", *arguments, "-o", name, "--overwrite", "--shard-size", 1)
    if kind == "parquet":
        return pyarrow.parquet.read_table(name).to_pylist()
    if kind == "spacy":
        docs = DocBin(store_user_data=True).from_disk(name).get_docs(spacy.blank("xx").vocab)
        return [doc.user_data for doc in docs]
    with open(name, encoding="utf-8") as file:
        return list(map(json.loads, file))


def picked(found, *names):
    return [tuple(row[name] for name in names) for row in found]


def keeping(*names):
    return [part for name in names for part in ("--keep-field", name)]


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "spacy"])
def test_kept_fields_of_any_type_in_any_shard(kind, tmp_path):
    filler = "Otters swim. " * 100
    given = [
        {"text": filler},
        {"text": filler, "author": "Zoë", "meta": {"year": 1999}},
        {"text": filler, "Author": ["Al", "Bo"], "meta": {"year": "unknown"}},
    ]
    source = bulk.write_jsonl(tmp_path / "a.jsonl", given)
    found = picked(rows(kind, source, *keeping("author", "meta.year")), "author", "meta.year")
    year, authors = ("1999", '["Al", "Bo"]') if kind == "parquet" else (1999, ["Al", "Bo"])
    # spaCy reads a list in `user_data` back as a tuple.
    assert json.dumps(found) == json.dumps([(None, None), ("Zoë", year), (authors, "unknown")])


def test_kept_fields_from_a_table_and_from_parquet(tmp_path):
    (tmp_path / "a.csv").write_text("Text;Date\nOtters swim.;2024-02-01\nHerons wait.;\n")
    dates = {"text": ["Otters swim.", "Herons wait."], "date": [datetime.date(2024, 2, 1), None]}
    pyarrow.parquet.write_table(pyarrow.table(dates), "a.parquet")
    for name in ("a.csv", "a.parquet"):
        assert picked(rows("jsonl", name, *keeping("date")), "date") == [("2024-02-01",), (None,)]
        assert "no field 'dat'" in error_of("parse", name, *keeping("dat"))


@pytest.mark.parametrize("name", ["a.jsonl", "-"])
@pytest.mark.parametrize("output", ["-", "out.parquet"])
def test_a_kept_field_that_no_object_has_is_an_error(name, output, tmp_path):
    given = [*bulk.texts(30), {"text": "Ho.", "author": None}]
    data = bulk.write_jsonl(tmp_path / "a.jsonl", given).read_bytes()
    command = "parse", name, "-o", output, "--shard-size", 1
    assert "no field 'autor'" in error_of(*command, *keeping("author", "autor"), stdin=data)
    assert os.listdir() == ["a.jsonl"]
    assert "warning" not in succeeds(*command, *keeping("author"), stdin=data).stderr
    said = succeeds(*command, *keeping("autor"), "--skip-bad", "--overwrite", stdin=data).stderr
    assert said.count("no field 'autor'") == 1


def test_a_kept_field_may_be_in_any_one_file(tmp_path):
    bulk.write_jsonl(tmp_path / "in" / "a.jsonl", ["Hi."])
    bulk.write_jsonl(tmp_path / "in" / "b.jsonl", [{"text": "Ho.", "author": "Al"}])
    assert picked(rows("jsonl", "in", *keeping("author")), "author") == [(None,), ("Al",)]
    assert "no field 'autor'" in error_of("parse", "in", "-o", "folder", *keeping("autor"))
    assert not (tmp_path / "folder").exists()


def test_kept_fields_are_comments_that_cannot_break_conllu(tmp_path):
    fields = {"author": "Al\n# text = x", "a=b": 7, "sent_id": "s", "newdoc id": "n", "none": None}
    bulk.write_jsonl(tmp_path / "a.jsonl", [{"text": "Otters swim.", **fields}])
    succeeds("parse", "a.jsonl", *keeping(*fields), "-o", "out.conllu")
    assert conllu.parse((tmp_path / "out.conllu").read_text())[0].metadata == {
        "newdoc id": "1",
        "author": "Al\\n# text = x",
        "a\\u003Db": "7",
        "input_sent_id": "s",
        "input_newdoc id": "n",
        "lang": "en",
        "sent_id": "1",
        "text": "Otters swim.",
    }
    assert_valid_ud("out.conllu")


def test_a_kept_field_never_replaces_one_of_the_output(tmp_path):
    given = {"text": "Hi.", "source": "web", "Words": 1, "input_source": "crawl"}
    bulk.write_jsonl(tmp_path / "a.jsonl", [given])
    found = rows("jsonl", "a.jsonl", *keeping("source", "Words", "input_source"))
    names = "source", "words", "input_source", "input_Words", "input_input_source"
    assert picked(found, *names) == [("a.jsonl", ["Hi", "."], "web", 1, "crawl")]


def test_an_empty_input_has_the_schema_of_a_full_one(tmp_path):
    bulk.write_jsonl(tmp_path / "a.jsonl", [])
    bulk.write_jsonl(tmp_path / "b.jsonl", [{"text": "Hi.", "author": "Al"}])
    assert picked(rows("parquet", "a.jsonl", "b.jsonl", *keeping("author")), "author") == [("Al",)]


@pytest.mark.parametrize("kind", ["jsonl", "parquet", "spacy"])
def test_each_row_has_a_key_of_its_own(kind, tmp_path, monkeypatch):
    for module in (paragraphs, records):
        monkeypatch.setattr(module, "SOFT_LIMIT", 5)
    bulk.write_jsonl(tmp_path / "in" / "long.jsonl", [f"Otters{' ' * 600_000}swim.\n\n" * 2])
    bulk.write_jsonl(tmp_path / "in" / "x" / "long.jsonl", ["Otters swim."])
    (tmp_path / "in" / "a.txt").write_text("Otters swim.\nHerons wait.\n\nFrogs jump.")
    (tmp_path / "in" / "b.txt").write_text("Otters swim.")
    (tmp_path / "in" / "c.conllu").write_text("1\tHi\t_\t_\t_\t_\t_\t_\t_\t_\n\n" * 2)
    assert picked(rows(kind, "in"), "source", "id", "part") == [
        ("a.txt", "1", 0),
        ("a.txt", "1", 1),
        ("a.txt", "2", 0),
        ("b.txt", "1", 0),
        ("c.conllu", "line-1", 0),
        ("c.conllu", "line-3", 0),
        ("long.jsonl", "d0", 0),
        ("long.jsonl", "d0", 1),
        ("x/long.jsonl", "d0", 0),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_source_whose_name_is_not_utf_8(tmp_path):
    bulk.write_jsonl(tmp_path / "in" / os.fsdecode(b"caf\xe9.jsonl"), ["Otters swim."])
    assert picked(rows("parquet", "in"), "source") == [("caf\\xe9.jsonl",)]


def test_inputs_that_share_a_conllu_file_share_no_document(tmp_path):
    bulk.write_jsonl(tmp_path / "a.jsonl", ["Otters swim."])
    (tmp_path / "b.txt").write_text("\n\n".join(bulk.texts(30)))
    (tmp_path / "empty.txt").write_text("\n")
    (tmp_path / "c.conllu").write_text(toy.sentences(1)[0].to_conllu())
    (tmp_path / "d.conllu").write_text("# newdoc id = own\n" + toy.sentences(1)[0].to_conllu())
    names = "a.jsonl", "b.txt", "empty.txt", "c.conllu", "d.conllu"
    output = succeeds("parse", *names, "--shard-size", 1).stdout
    opening = [one.metadata for one in conllu.parse(output) if "newdoc id" in one.metadata]
    assert [(one["newdoc id"], one.get("source")) for one in opening] == [
        ("d0", "a.jsonl"),
        ("b.txt", "b.txt"),
        ("c.conllu", "c.conllu"),
        ("own", None),
    ]
    assert output.count("# newdoc") == 4 and opening[1]["sent_id"] == "2-1"
    succeeds("parse", *names[:3], "-o", "out.conllu")
    assert_valid_ud("out.conllu")
    assert "# newdoc" not in succeeds("parse", "b.txt").stdout
