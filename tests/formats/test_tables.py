import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bulk
from support.commands import error_of, succeeds

from spacy_fastdep.files import blocks
from spacy_fastdep.formats import tables
from spacy_fastdep.formats.field_choice import FieldChoice

ROWS = [["a1", "Zoë swam, then left."], ["a2", 'He said "no".\nIt rained; we\tran.'], ["a3", ""]]


def saved(delimiter=",", header=("id", "text"), above="", rows=ROWS, **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, lineterminator="\n", **options).writerows([header, *rows])
    return above + out.getvalue()


def parsed(*arguments, **options):
    output = succeeds("parse", *arguments, "--output-format", "jsonl", **options).stdout
    return [[row["id"], row["text"]] for row in bulk.read_jsonl(output)]


FORMS = {
    "clean": saved().encode(),
    "semicolons": saved(";").encode(),
    "tabs": saved("\t").encode(),
    "all quoted": saved(quoting=csv.QUOTE_ALL).encode(),
    "Excel": saved(";").replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": saved("\t").replace("\n", "\r\n").encode("utf-16"),
    "separator line": saved(";", above="sep=;\n").encode(),
    "empty rows": saved(above="\n,\n", rows=[[], *ROWS[:1], ["", " "], *ROWS[1:], []]).encode(),
    "title": saved(above="Survey of 2024,\n,\n").encode(),
    "title with a comma": saved(above="Survey, 2024\n").encode(),
    "title that is the column's name": saved(above="Text\n").encode(),
    "spaces after quotes": re.sub(
        r'([.\d])"([,\n])', r'\1" \2', saved(quoting=csv.QUOTE_ALL)
    ).encode(),
    "letter case": saved(header=["ID", " Text "]).encode(),
    "spare columns": saved(
        header=["", "id", "text", ""], rows=[["", *r, ""] for r in ROWS]
    ).encode(),
    "joined with cat": (saved(rows=ROWS[:1]) + "\ufeff" + saved(rows=ROWS[1:])).encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_tables_as_people_save_them(form, tmp_path):
    for name in ("survey.csv", "SURVEY.TSV"):
        (tmp_path / name).write_bytes(FORMS[form])
        assert parsed(tmp_path / name) == ROWS
    assert parsed("-", "--input-format", "csv", stdin=FORMS[form]) == ROWS
    assert parsed("-", stdin=FORMS[form]) == ROWS


@given(
    st.lists(st.text('a1 ,;\t|"\né', max_size=12).map(str.strip), max_size=6),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_whatever_the_csv_module_writes_is_read_back(texts, delimiter, is_text_first):
    order = -1 if is_text_first else 1
    rows = [[f"r{n}", text] for n, text in enumerate(texts)]
    head = saved(delimiter, ["id", "text"][::order], rows=[row[::order] for row in rows])
    records = tables.read_records(iter([head.encode()]), head, "a.csv", FieldChoice(), print)
    assert [[one.content.id, one.content.text] for one in records] == rows


def test_named_columns_in_a_file_of_any_name(tmp_path):
    (path := tmp_path / "export.txt").write_text(saved("\t", ["No.", "Answer"]))
    assert parsed(path, "--text-field", "answer", "--id-field", "no.") == ROWS


def test_files_that_quote_nothing():
    tabs = 'id\ttext\n1\t"No," she said.\n2\t"Open\n3\tShut.\n'
    expected = [["1", '"No," she said.'], ["2", '"Open'], ["3", "Shut."]]
    assert parsed("-", "--input-format", "tsv", stdin=tabs) == expected
    lone = 'text\n"No," she said.\nOne, two; three.\n"Quoted, as\nExcel does."\n'
    texts = [text for _, text in parsed("-", "--input-format", "csv", stdin=lone)]
    assert texts == ['"No," she said.', "One, two; three.", "Quoted, as\nExcel does."]


@pytest.mark.parametrize(
    ("table", "texts"),
    [
        ('text\nfirst\n""\nthird\ntext\nfifth\n', ["first", "", "third", "text", "fifth"]),
        ('text\n\n" "\n \ntext\n""', ["", "text", ""]),
        ('"text",\n"",\n,\n"text",\n', ["", "text"]),
        ('by,text\n"",""\n,\nby,text\nAl,\n', ["", ""]),
    ],
)
def test_every_row_is_a_record_and_no_blank_line_is(table, texts):
    expected = [[str(number), text] for number, text in enumerate(texts, 1)]
    assert parsed("-", "--input-format", "csv", stdin=table) == expected


STRAY = ['"Best film ever', "I hated it.", 'The screen was 55"', "Fine."]


@pytest.mark.parametrize("delimiter", "\t|")
@pytest.mark.parametrize(
    "row", ["{n}~{text}", "{text}~r{n}", "{label}~{text}", "{name}~{text}~{label}"]
)
@pytest.mark.parametrize("texts", [STRAY, STRAY[::2]], ids=["apart", "adjacent"])
def test_two_stray_quotes_swallow_no_rows(delimiter, row, texts):
    others = zip(["pos", "neg", "neutral", "pos"], ["Al B", "bo99", "Cy", "d.e"], strict=True)
    lines = [row.format(n="n", text="text", label="label", name="name")]
    for n, (text, (label, name)) in enumerate(zip(texts, others, strict=False), 9):
        lines.append(row.format(n=n, text=text, label=label, name=name))
    table = "\n".join(lines).replace("~", delimiter)
    assert [text for _, text in parsed("-", "--input-format", "tsv", stdin=table)] == texts


@pytest.mark.parametrize(
    ("delimiter", "ids"), [(",", "1234"), (";", "abcd"), ("\t", ["Al B", "bo99", "c", "d"])]
)
def test_where_they_may_be_quotes_the_user_chooses(delimiter, ids):
    rows = [list(pair) for pair in zip(ids, STRAY, strict=True)]
    table = "\n".join(map(delimiter.join, [["id", "text"], *rows]))
    assert "line 2: a quote opens here and closes on line 4" in error_of("parse", "-", stdin=table)
    assert parsed("-", "--quoting", "none", stdin=table) == rows
    assert [name for name, _ in parsed("-", "--quoting", "csv", stdin=table)] == [ids[0], ids[3]]
    assert parsed("-", "--skip-bad", stdin=table) == rows[1:]


def test_a_table_that_quotes_every_cell_has_no_stray_quotes():
    rows = [["Best film\t1\nI hated it.\t2\nIt was", "3"]]
    table = saved("\t", ["text", "id"], rows=rows, quoting=csv.QUOTE_ALL)
    assert parsed("-", stdin=table) == [rows[0][::-1]]


def test_two_stray_quotes_swallow_no_cell():
    table = 'id\ttext\tsize\n1\t"Best film\t55"\n2\tFine.\t3\n'
    assert parsed("-", stdin=table) == [["1", '"Best film'], ["2", "Fine."]]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("text", ["Hello\nThanks~ Bo", "One.\n~Two.\n~Three.", "Cost\nsome 2~000"])
def test_a_quoted_text_may_hold_line_breaks_and_separators(delimiter, text):
    rows = [["1", text.replace("~", delimiter)], ["2", "Fine."]]
    assert parsed("-", stdin=saved(delimiter, rows=rows)) == rows


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_without_the_text_column_is_no_prose(delimiter):
    table = saved(delimiter, ["id", "Your answer"])
    assert "choose --text-field from id, Your answer" in error_of("parse", "-", stdin=table)
    lines = ["Dear Al, Bo", "Roses, red", "Violets, blue"]
    assert [text for _, text in parsed("-", stdin="\n".join(lines))] == lines


def test_prose_that_mentions_text_is_no_table():
    lines = ["Words, text, and more.", "One, two, three."]
    assert [text for _, text in parsed("-", stdin="\n".join(lines))] == lines


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            "Title\nid;body\n1;Hi.\n",
            "line 2: there is no field 'text': choose --text-field from id",
        ),
        ("body,type\nHi.,text\nHo.,text\n", "choose --text-field from body, type"),
        ("user,body\nal,Hi.\nbo,text\ncy,Ho.\n", "choose --text-field from user, body"),
        ("body\nHi.\ntext\nHo.\n", "choose --text-field from body"),
        ("```csv\ntext\nHi.\n```\n", "code fence"),
        ("1,Otters swim.\n", "needs a row of column names"),
        ("id,text,text\n1,a,b\n", "two columns are named 'text'"),
        ("id,Text,TEXT\n1,a,b\n", "could mean 'Text' or 'TEXT'"),
    ],
)
def test_an_unclear_header_is_refused(table, cause):
    assert cause in error_of("parse", "-", "--input-format", "csv", "--skip-bad", stdin=table)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (b"2,One, two.", "3 cells, and the header 2"),
        (b"and so on.", "ends before column 2"),
        (b'2,"Open', "a quote is not closed"),
        (b'2,"He said "no"."', "not doubled"),
        (b"2,caf\xe9", "--encoding"),
    ],
)
def test_a_bad_row_is_named_or_set_aside_alone(row, cause, tmp_path):
    source, output = tmp_path / "in.csv", tmp_path / "out.jsonl"
    source.write_bytes(b'id,text\n1,"One\nline more."\n' + row + b"\n3,Three.\n4,Four.\n")
    message = error_of("parse", source)
    assert f"{source}, line 4: " in message and cause in message
    succeeds("parse", source, "-o", output, "--skip-bad")
    assert [one["id"] for one in bulk.read_jsonl(output.read_text())] == ["1", "3", "4"]
    aside = json.loads((tmp_path / "out.jsonl.skipped").read_text())
    assert aside["record"].encode(errors="surrogateescape") == row


def test_a_long_cell_is_read_and_an_endless_one_is_not(monkeypatch):
    text = "Otters" + " " * 200_000 + "swim."
    assert parsed("-", stdin=f"id,text\n1,{text}\n") == [["1", text]]
    monkeypatch.setattr(tables, "MAX_RECORD_BYTES", 3000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    table = f"id,text\n1,{text}\n2,Two.\n"
    assert "line 2: a record may hold" in error_of("parse", "-", stdin=table)
    assert parsed("-", "--skip-bad", stdin=table) == [["2", "Two."]]
