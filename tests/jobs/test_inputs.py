"""An ordinary file is never misread in silence."""

import bz2
import gzip
import io
import lzma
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
    said = succeeds("parse", "in", "-o", "out").stderr
    assert list(bulk.contents(tmp_path / "out")) == ["a.conllu", "more.conllu"]
    for kind in (".pdf files (b.pdf and 1 more)", "d.docx", "README.md", "_SUCCESS", "index.csv"):
        assert kind in said


def test_a_paragraph_on_each_line_is_pointed_out(edge_cases, tmp_path):
    lines = "Otters swim in the pond.\nHerons wait\nFrogs jump at dusk.\n"
    advice = "--input-format lines"
    assert advice in succeeds("parse", "-", stdin=lines).stderr
    assert advice not in succeeds("parse", "-", "--input-format", "paragraphs", stdin=lines).stderr
    wrapped = "The ferry that leaves at dawn carries\nthe workers across the bay and then\nreturns."
    for text in (wrapped, lines.replace("\n", "\n\n"), "Otters swim.\n"):
        assert advice not in succeeds("parse", "-", stdin=text).stderr
    write({f"{n}.txt": lines for n in range(10)}, tmp_path / "in")
    said = succeeds("parse", "in").stderr
    assert said.count(advice) == 4 and "7 more files" in said


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_line_of_a_gigabyte_is_refused_under_a_cap_on_memory(tmp_path):
    write({"a.conllu.gz": gzip.compress(b"a" * 2**20) * 1024}, tmp_path)
    script = """if True:
        import re, resource
        import spacy_fastdep.cli.train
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
