"""An ordinary file is never misread in silence."""

import bz2
import errno
import gzip
import io
import lzma
import os
import random
import sys
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from support import bulk, toy
from support.commands import error_of, python, succeeds

from spacy_fastdep.files.compression import zstd

BODY = '{"key": "a", "body": "Otters swim."}\n{"key": "b", "body": "Herons wait."}\n'
CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files, folder):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


def documents(*arguments, **options):
    return bulk.rebuilt(succeeds("parse", *arguments, **options).stdout)


@pytest.mark.parametrize("name", ["-", "a.txt", "wiki_00"])
def test_jsonl_under_any_name(name, tmp_path):
    write({"a.txt": BODY, "wiki_00": BODY}, tmp_path)
    assert "choose --text-field from key, body" in error_of("parse", name, stdin=BODY)
    found = documents(name, "--text-field", "Body", "--id-field", "key", stdin=BODY)
    assert found == [("a", "Otters swim."), ("b", "Herons wait.")]
    assert "\tbody\t" in succeeds("parse", name, "--input-format", "lines", stdin=BODY).stdout


def test_json_that_is_not_in_lines():
    for text in ('[{"text": "Hi."}]', '{\n  "text": "Hi."\n}', '[\n {\n  "text": "Hi."\n }\n]'):
        assert "one object on each line" in error_of("parse", "-", stdin=text)


@pytest.mark.parametrize("above", ["// exported today", "```jsonl", "Survey of 2024\n"])
def test_jsonl_below_a_line_that_is_not(above):
    assert "line 1: not JSON" in error_of("parse", "-", stdin=f"{above}\n{BODY}")


def test_prose_may_open_with_json():
    text = '{"a": 1}\n\nThat is an object.\n\nIt has one key.'
    assert succeeds("parse", "-", stdin=text).stdout.count("# newpar") == 3


@pytest.mark.parametrize("flag", ["--text-field", "--id-field", "--keep-field"])
def test_a_named_field_is_never_ignored(flag, tmp_path):
    write({"a.txt": "Otters swim.", "b.jsonl": '{"text": "Hi.", "body": "Ho."}'}, tmp_path)
    for name in ("a.txt", toy.write(tmp_path / "a.conllu", 2)):
        assert f"no field 'body' for {flag}" in error_of("parse", name, flag, "body")
    assert flag in error_of("parse", "b.jsonl", "--input-format", "lines", flag, "body")
    assert f"'body' for {flag}" in succeeds("parse", "a.txt", "b.jsonl", flag, "body").stderr


def zipped():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("sheet.xml", "Otters swim.\n" * 50)
    return out.getvalue()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\n<!DOCTYPE html>\n<p>Otters swim.</p>", "is HTML"),
        (b'<?xml version="1.0"?><a>Otters swim.</a>', "is XML"),
        (b'<doc id="1" title="Otter">\nOtters swim.\n</doc>', "without --json"),
        (b"{\\rtf1 Otters swim.}", "is RTF"),
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (zipped(), "a ZIP archive"),
        (random.Random(0).randbytes(3000), "binary data"),
    ],
    ids=range(7),
)
def test_what_is_plainly_not_text_is_named(data, cause, tmp_path):
    write({"a.txt": data}, tmp_path)
    for name in ("a.txt", "-"):
        assert cause in error_of("parse", name, "--skip-bad", stdin=data)
    assert cause in error_of("distill", "--teacher", "en_ewt_fast", "--text", "a.txt", "-o", "out")
    if cause.startswith("a "):
        assert cause in error_of("convert", "a.txt", "-o", "out.conllu", "--skip-bad")


def test_distill_takes_no_table_for_text(tmp_path):
    write({"a.jsonl": BODY, "a.csv": "id,body\n1,Otters swim.\n"}, tmp_path)
    for name, cause in [("a.jsonl", "is JSON"), ("a.csv", "is a table")]:
        assert cause in error_of("distill", "--teacher", "en_ewt_fast", "--text", name, "-o", "out")


@pytest.mark.parametrize("name", ["out.xlsx", "OUT.CSV", "out.csv.gz", "out.tsv", "out.pdf"])
def test_an_output_is_what_its_name_says(name, tmp_path):
    write({"a.txt": "Otters swim.", "b.txt": "Herons wait."}, tmp_path)
    for arguments in (["parse", "a.txt"], ["parse", "a.txt", "b.txt"], ["show", "Otters swim."]):
        assert "end its name in" in error_of(*arguments, "-o", name)
    assert not (tmp_path / name).exists()


def test_other_names_still_get_conllu(tmp_path):
    for name, *options in (["out.txt"], ["out"], ["out.tsv", "--output-format", "conllu"]):
        succeeds("parse", "-", "-o", name, *options, stdin="Otters swim.")
        assert "\tOtters\t" in (tmp_path / name).read_text()


def test_nested_fields(tmp_path):
    rows = [{"meta": {"n": 7}, "data": {"Text": "Otters swim.", "raw": ""}, "a.b": "Dots."}]
    bulk.write_jsonl(tmp_path / "a.jsonl", rows)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), "a.parquet")
    for name in ("a.jsonl", "a.parquet"):
        found = documents(name, "--text-field", "data.text", "--id-field", "meta.n")
        assert found == [("7", "Otters swim.")]
        assert documents(name, "--text-field", "a.b") == [("1", "Dots.")]
        assert "from meta.n, data.Text, data.raw" in error_of("parse", name)


@pytest.mark.parametrize("codec", CODECS)
def test_compressed_standard_input_whole_and_cut_short(codec):
    trees = "".join(one.to_conllu() for one in toy.sentences(30)).encode()
    packed = CODECS[codec].compress(trees)
    for command in (["parse", "-"], ["convert", "-", "-o", "-"]):
        assert succeeds(*command, stdin=packed).stdout == succeeds(*command, stdin=trees).stdout
        for size in (len(packed) // 2, len(packed) - 1):
            assert "cut short" in error_of(*command, "--skip-bad", stdin=packed[:size])


def test_zstd_with_a_long_window(tmp_path):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 30})
    packed = packer.compress(b'{"text": "Otters swim."}') + packer.flush()
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(packed)
    write({"a.jsonl.zst": packed}, tmp_path)
    assert documents("a.jsonl.zst") == documents("-", stdin=packed) == [("1", "Otters swim.")]


def test_a_folder_that_spark_wrote(tmp_path):
    markers = ["_SUCCESS", "_committed_81", "_started_81", "_metadata", "_common_metadata"]
    files = dict.fromkeys([*markers, "_temporary/0/part-1.json", ".part-0.json.crc"], '{"a":\0')
    write(files | {"part-0.json": '{"text": "Otters swim."}'}, tmp_path / "in")
    by_the_shell = sorted(tmp_path.glob("in/[!.]*"))
    for names in (["in"], ["in/*"], by_the_shell):
        assert documents(*names) == [("1", "Otters swim.")]


def test_each_kind_that_is_passed_over_is_named(tmp_path):
    names = ["a.txt", "b.pdf", "c.pdf", "d.docx", "README.md", "_SUCCESS"]
    tables = {"index.csv": "file,year\na.txt,1999\n", "more.csv": "id,text\n1,Herons wait.\n"}
    write(dict.fromkeys(names, "Otters swim.") | tables, tmp_path / "in")
    said = succeeds("parse", "in", "-o", "out", "--skip-bad").stderr
    assert list(bulk.contents(tmp_path / "out")) == ["a.conllu", "more.conllu"]
    for kind in (".pdf files (b.pdf and 1 more)", "d.docx", "README.md", "_SUCCESS", "index.csv"):
        assert kind in said


@pytest.mark.parametrize("other", ["a.txt", "a.csv", "a.parquet"])
@pytest.mark.parametrize("table", ["b.csv", "b.tsv", "b.parquet"])
def test_a_table_without_the_text_column_needs_skip_bad(other, table, tmp_path):
    (tmp_path / "in").mkdir()
    for name, column in [(other, "text"), (table, "body")]:
        if name.endswith(".parquet"):
            pyarrow.parquet.write_table(pyarrow.table({column: ["Otters swim."]}), f"in/{name}")
        else:
            write({name: f"{column}\nOtters swim.\n"}, tmp_path / "in")
    for names in ("in", "in/*"):
        message = error_of("parse", names, "-o", "all.conllu")
        assert f"in/{table}, " in message and "no field 'text'" in message
        assert not (tmp_path / "all.conllu").exists()
        result = succeeds("parse", names, "--skip-bad")
        assert result.stdout.count("\tOtters\t") == 1 and f"skipped: in/{table}" in result.stderr


def test_a_table_is_no_licence_whatever_its_name(tmp_path):
    write({"license.csv": "text\nOtters swim.\n", "LICENSE": "Take it."}, tmp_path / "in")
    assert documents("in") == [("1", "Otters swim.")]


def test_a_note_is_not_repeated_for_every_file(tmp_path):
    write({f"{n}.csv": "Survey\n\nid,text\n1,Hi.\n" for n in range(10)}, tmp_path / "in")
    said = succeeds("parse", "in").stderr
    assert said.count("the header is on line 3") == 4 and "7 more files" in said


@pytest.mark.parametrize("start", ["BZh", "BZh9", "BZh is a name.", "%PDF- opens a PDF."])
def test_text_may_start_as_a_binary_format_does(start, tmp_path):
    write({"a.txt": start}, tmp_path)
    for name in ("a.txt", "-"):
        assert documents(name, "--input-format", "lines", stdin=start) == [("1", start)]
    assert succeeds("parse", "-", stdin=bz2.compress(b"")).stdout == ""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "本\n\n①です。"),
        ("a.csv", "id,text\n\n1,①です。"),
        ("a.jsonl", '{"text": "本"}\n\n{"text": "①"}'),
        ("a.conllu", "# a\n# b\n1\t①\t_\t_\t_\t_\t_\t_\t_\t_\n"),
    ],
)
def test_a_fault_names_the_encoding_that_was_given(name, text, tmp_path):
    write({name: text.encode("cp932")}, tmp_path)
    message = error_of("parse", name, "--encoding", "shift_jis")
    assert "line 3: " in message and "is not shift_jis text: try --encoding cp932" in message
    assert "is not ascii text: check --encoding" in error_of("parse", name, "--encoding", "ascii")
    assert "①" in succeeds("parse", name, "--encoding", "cp932").stdout


def test_a_glob_does_not_pass_over_a_folder_that_it_cannot_list(tmp_path, monkeypatch):
    write({"in/a/x.txt": "Otters swim.", "in/b/y.txt": "Herons wait."}, tmp_path)
    scandir = os.scandir

    def refusing(path="."):
        if os.path.normpath(path).endswith(os.path.join("in", "b")):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refusing)
        for name in ("in", "in/*/*.txt", "in/**/*.txt"):
            assert "Permission denied" in error_of("parse", name)
        assert "Otters" in succeeds("parse", "in/a*/*.txt").stdout


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_line_of_a_gigabyte_is_refused_under_a_cap_on_memory(tmp_path):
    write({"a.conllu.gz": gzip.compress(b"a" * 2**20) * 1024}, tmp_path)
    script = """if True:
        import re, resource
        import spacy_fastdep.recipes.run
        from spacy_fastdep.cli.app import app

        used = int(re.search(r"VmData:\\s*(\\d+)", open("/proc/self/status").read())[1]) << 10
        resource.setrlimit(resource.RLIMIT_DATA, (used + (400 << 20),) * 2)
        train, distill = "train --dev a.conllu.gz --lang en", "distill --teacher en_ewt_fast"
        for line in ("check", "convert -o b.conllu", f"{train} -o out", f"{distill} -o out --text"):
            try:
                app([*line.split(), "a.conllu.gz"])
            except SystemExit as end:
                assert end.code == 1
    """
    result = python("-c", script)
    assert (result.stdout + result.stderr).count("line 1: a line may hold at most 16 MiB") == 3
    # A teacher's text may be one line of any length.
    assert result.stderr.endswith("error: there is not enough memory for this input\n")
