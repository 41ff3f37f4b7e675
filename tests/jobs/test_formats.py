import bz2
import gzip
import json
import lzma
import os
from pathlib import Path

import conllu
import fsspec
import pyarrow
import pyarrow.parquet
import pytest
import spacy
from spacy.tokens import DocBin
from support import bulk, toy
from support.commands import assert_valid_ud, error_of, succeeds
from support.trees import annotations

from spacy_fastdep.annotations import Column
from spacy_fastdep.files import blocks, locks
from spacy_fastdep.files.compression import zstd
from spacy_fastdep.formats import chunks, paragraphs, records
from spacy_fastdep.formats.conllu import runs
from spacy_fastdep.formats.conllu.conversion import from_words, write_conllu
from spacy_fastdep.jobs import cutter
from spacy_fastdep.pipeline.loading import load_pipeline

CODECS = {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstd}
AWKWARD = [
    {
        "id": "a\n# text = x\tb\\n\u2028 ",
        "text": " Tabs\tand\n\n1\tlines\r\n# here.\u2028é \u00a0😀 ",
    },
    {"id": 7, "text": "x" * 50 + "\x1c|=_ \\s"},
    {"id": "empty", "text": ""},
    {"id": "blank", "text": " \n"},
    *({"id": f"d{n}", "text": text} for n, text in enumerate(bulk.texts(30))),
]
CLEAN = "Zoë saw a café.\nIt was shut.\n\nShe left.\n"


@pytest.fixture
def awkward(tmp_path):
    return bulk.write_jsonl(tmp_path / "in.jsonl", AWKWARD)


@pytest.fixture(scope="module")
def nlp():
    return load_pipeline("en_ewt_fast")


def test_conllu_holds_every_text_and_id(awkward, tmp_path):
    succeeds("parse", awkward, "--shard-size", 1, "-o", tmp_path / "out.conllu")
    output = (tmp_path / "out.conllu").read_bytes().decode()
    assert bulk.rebuilt(output) == [(str(r["id"]), r["text"]) for r in AWKWARD if r["text"].strip()]
    assert output.splitlines() == output.split("\n")[:-1]
    assert_valid_ud(tmp_path / "out.conllu")


def test_jsonl_parquet_and_docbin_hold_the_pipeline_s_parse(awkward, nlp, tmp_path):
    for kind in ("jsonl", "parquet", "spacy"):
        succeeds("parse", awkward, "--shard-size", 1, "-o", tmp_path / f"out.{kind}")
    rows = bulk.read_jsonl((tmp_path / "out.jsonl").read_text("utf-8"))
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == rows
    saved = DocBin(store_user_data=True).from_disk(tmp_path / "out.spacy").get_docs(nlp.vocab)
    for given, row, doc in zip(AWKWARD, rows, saved, strict=True):
        expected = nlp(given["text"])
        words = [token for token in expected if not token.is_space]
        assert row["id"] == doc.user_data["id"] == str(given["id"])
        assert row["text"] == doc.text == given["text"]
        assert annotations(doc) == annotations(expected)
        columns = (row[name] for name in ("words", "offsets", "upos", "xpos", "heads", "deprels"))
        assert list(zip(*columns, strict=True)) == [
            (t.text, t.idx, t.pos_, t.tag_, words.index(t.head), t.dep_.replace("ROOT", "root"))
            for t in words
        ]
        assert len(row["sentence_starts"]) == row["deprels"].count("root")


@pytest.mark.parametrize("codec", CODECS)
def test_compression_in_and_out(awkward, codec, tmp_path):
    packed, output = tmp_path / f"IN.JSONL.{codec.upper()}", tmp_path / f"out.conllu.{codec}"
    packed.write_bytes(data := CODECS[codec].compress(awkward.read_bytes()))
    succeeds("parse", packed, "--shard-size", 1, "-o", output)
    expected = succeeds("parse", awkward, "--shard-size", 1).stdout_bytes
    assert CODECS[codec].open(output).read() == expected
    packed.write_bytes(data[:-20])
    assert "cut short" in error_of("parse", packed)


@pytest.mark.parametrize("layout", ["paragraphs", "lines", "sentences", "tokens"])
def test_files_as_people_save_them(layout, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 5)
    options = ["parse", "-", "--input-format", layout, "--output-format", "jsonl"]
    expected = succeeds(*options, stdin=CLEAN).stdout
    assert len(expected.splitlines()) == (2 if layout == "paragraphs" else 3)
    variants = [CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")]
    variants += [CLEAN.replace("\n", end).encode() for end in ("\r\n", "\r", " \n")]
    variants += [("\n" + CLEAN.replace("\n\n", "\n \n\n\n")).rstrip().encode()]
    assert all(succeeds(*options, stdin=data).stdout == expected for data in variants)
    for name in ("cp1252", "utf-16-le"):
        assert "--encoding" in error_of(*options, stdin=CLEAN.encode(name))
        assert succeeds(*options, "--encoding", name, stdin=CLEAN.encode(name)).stdout == expected


def test_lines_that_are_sentences_or_tokens_stay_so():
    def forms(layout):
        output = succeeds("parse", "-", "--input-format", layout, stdin="I can't. Go on.").stdout
        return [[word["form"] for word in sentence] for sentence in conllu.parse(output)]

    assert forms("sentences") == [["I", "can't", "ca", "n't", ".", "Go", "on", "."]]
    assert forms("tokens") == [["I", "can't.", "Go", "on."]]


def test_wikipedia_as_it_comes(tmp_path):
    rows = [{"id": "12", "url": "u", "title": "Otter", "text": "Otters swim.\n\nDiet\nFish."}]
    bulk.write_jsonl(tmp_path / "dump" / "AA" / "wiki_00", rows)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "dump" / "t.parquet")
    (tmp_path / "dump" / "README.md").write_text("About")
    assert "README.md" in succeeds("parse", tmp_path / "dump", "-o", tmp_path / "out").stderr
    found = bulk.contents(tmp_path / "out")
    assert list(found) == ["AA/wiki_00.conllu", "t.conllu"]
    assert all(bulk.rebuilt(one.decode()) == [("12", rows[0]["text"])] for one in found.values())
    for source in ("AA/wiki_00", "t.parquet"):
        source = tmp_path / "dump" / source
        assert "newdoc id = Otter" in succeeds("parse", source, "--id-field", "title").stdout
        assert "from id, url" in error_of("parse", source, "--id-field", "name")


def test_globs_and_names_that_clash(tmp_path):
    for name in ("a.txt", "a.text", "b[1].txt", "empty.txt"):
        (tmp_path / name).write_text("" if name == "empty.txt" else "Otters swim.")
    succeeds("parse", tmp_path / "*.t*xt", "-o", tmp_path / "out", "--output-format", "parquet")
    names = ["a.text.parquet", "a.txt.parquet", "b[1].parquet", "empty.parquet"]
    assert list(bulk.contents(tmp_path / "out")) == names
    assert not len(pyarrow.parquet.read_table(tmp_path / "out" / "empty.parquet"))
    merged = succeeds("parse", tmp_path / "b[1].txt", tmp_path / "a.txt").stdout
    assert [one.metadata["sent_id"] for one in conllu.parse(merged)] == ["1-1", "2-1"]


def test_an_output_inside_the_input_is_not_read(tmp_path):
    (tmp_path / "a.txt").write_text("Otters swim.")
    for _ in range(2):
        succeeds("parse", tmp_path, "-o", tmp_path / "out")
    assert list(bulk.contents(tmp_path / "out")) == ["a.conllu"]
    assert "both the input and the output" in error_of("parse", tmp_path, "-o", tmp_path)


def test_a_long_docbin_goes_into_a_folder_of_its_own(tmp_path):
    bulk.write_jsonl(tmp_path / "in" / "a.jsonl", texts := bulk.texts(150))
    options = ["--output-format", "spacy", "--shard-size", 1]
    succeeds("parse", tmp_path / "in", "-o", tmp_path / "out", *options)
    files = bulk.contents(tmp_path / "out")
    vocab = spacy.blank("en").vocab
    docs = [doc for data in files.values() for doc in DocBin().from_bytes(data).get_docs(vocab)]
    assert "a/00001.spacy" in files and [doc.text for doc in docs] == texts


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not JSON"),
        (b"[" * 100_000, "not JSON"),
        (b'["text"]', "JSON object"),
        (b'{"body": "a"}', "--text-field from body"),
        (b'{"text": [1]}', "no text"),
        (b'{"text": "a", "id": [1]}', "--id-field"),
        (b'{"text": "\\ud800"}', "surrogate"),
        (b'{"text": "caf\xe9"}', "--encoding"),
    ],
    ids=range(8),
)
def test_a_bad_record_is_named_or_set_aside(line, cause, tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_bytes(b'{"text": "One."}\n\n' + line + b'\n{"text": "Two."}\n')
    message = error_of("parse", source, "-o", output)
    assert f"{source}, line 3: " in message and cause in message
    assert list(tmp_path.iterdir()) == [source]
    assert "1 damaged record" in succeeds("parse", source, "-o", output, "--skip-bad").stderr
    assert [row["id"] for row in bulk.read_jsonl(output.read_text())] == ["1", "3"]
    aside = json.loads((tmp_path / "out.jsonl.skipped").read_text())
    assert aside["line"] == 3 and aside["record"].encode(errors="surrogateescape") == line


def test_a_null_is_an_empty_text(tmp_path):
    texts = ["One.", None, "Three."]
    flat = [{"text": text} for text in texts]
    nested = [{"data": row if row["text"] else None} for row in flat]
    for rows, field in [(flat, "text"), (nested, "data.text")]:
        bulk.write_jsonl(tmp_path / "a.jsonl", rows)
        pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / "a.parquet")
        (tmp_path / "nan.jsonl").write_text(
            (tmp_path / "a.jsonl").read_text().replace("null", "NaN")
        )
        for name in ("a.jsonl", "a.parquet", "nan.jsonl"):
            options = "--text-field", field, "--output-format", "jsonl"
            found = bulk.read_jsonl(succeeds("parse", tmp_path / name, *options).stdout)
            assert [(row["id"], row["text"]) for row in found] == [
                ("1", "One."),
                ("2", ""),
                ("3", "Three."),
            ]


def test_parquet_through_a_pipe(tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"text": ["One."]}), tmp_path / "a.parquet")
    reader, writer = os.pipe()
    with open(writer, "wb") as pipe:
        pipe.write((tmp_path / "a.parquet").read_bytes())
    with open(reader, "rb") as pipe:
        output = succeeds("parse", "-", "--input-format", "parquet", stdin=pipe).stdout
    assert bulk.rebuilt(output) == [("1", "One.")]


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", "\u2009", " "])
def test_a_space_inside_a_word_is_kept(space, tmp_path):
    text = f"Il a payé 10{space}000 euros{space}!"
    source = bulk.write_jsonl(tmp_path / "a.jsonl", [text])
    succeeds("parse", source, "--lang", "fr", "-o", tmp_path / "out.conllu")
    output = (tmp_path / "out.conllu").read_text("utf-8")
    assert f"\t10{space}000\t" in output and f"# text = {text}\n" in output
    assert bulk.rebuilt(output) == [("d0", text)]


def test_whitespace_that_no_form_can_hold_is_kept_in_misc(tmp_path):
    word = "a|\\\t\u00a0 \nb"
    parsed = from_words([([word, "c"], [True, False])], ["d0"])
    parsed.heads[:], parsed.columns = 0, {"deprels": Column.of(["root", "dep"])}
    write_conllu(parsed, (parts := []).append)
    output = b"".join(parts).decode()
    assert "\ta|\\ b\t" in output and bulk.rebuilt(output) == [("d0", f"{word} c")]


@pytest.mark.parametrize("shard_size", [1, 8])
@pytest.mark.parametrize("ending", ["", "\n\n"])
def test_a_conllu_line_just_past_the_limit(shard_size, ending, monkeypatch):
    for module in (chunks, runs):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 3000)
    good = "1\tHi\t_\t_\t_\t_\t_\t_\t_\t_\n"
    given = f"{good}\n{good}2\t{'a' * 3000}{good[4:]}{ending and ending + good}"
    command = "parse", "-", "--shard-size", shard_size
    assert "line 4: a record may hold" in error_of(*command, stdin=given)
    result = succeeds(*command, "--skip-bad", stdin=given)
    assert result.stdout.count("\tHi\t") == (2 if ending else 1) and "Left out 1 " in result.stderr


def test_only_fill_fills_lemmas_whatever_the_pipeline(tmp_path):
    nlp = load_pipeline("en_ewt_fast")
    nlp.add_pipe("sentencizer", first=True)
    nlp.to_disk(tmp_path / "model")
    command = "parse", "-", "-m", tmp_path / "model", "--output-format", "jsonl"
    given = "1\tOtters\t_\t_\t_\t_\t_\t_\t_\t_\n2\tswim\t_\t_\t_\t_\t_\t_\t_\t_\n"
    assert json.loads(succeeds(*command, stdin=given).stdout)["lemmas"] == ["", ""]
    assert json.loads(succeeds(*command, "--fill", stdin=given).stdout)["lemmas"][1] == "swim"


def test_bad_parquet(tmp_path):
    path = tmp_path / "in.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"text": [None, 2]}), path)
    assert "in.parquet, row 2: " in error_of("parse", path)
    path.write_bytes(path.read_bytes()[:-9])
    assert "is not Parquet" in error_of("parse", path)


@pytest.mark.parametrize("kind", ["lines", "conllu"])
def test_an_endless_record_is_refused_at_once_or_skipped(kind, monkeypatch):
    for module in (chunks, records, runs):
        monkeypatch.setattr(module, "MAX_RECORD_BYTES", 3000)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 500)
    good = toy.sentences(1)[0].to_conllu() if kind == "conllu" else "Otters swim.\n"
    given = f"{good}{'é' * 50_000}\n\n{good}".encode()
    options = ["parse", "-", "--input-format", kind, "--shard-size", 1]
    read, raw_blocks = [], cutter.raw_blocks
    spy = lambda *arguments: (read.append(block) or block for block in raw_blocks(*arguments))  # noqa: E731
    monkeypatch.setattr(cutter, "raw_blocks", spy)
    assert f"line {good.count(chr(10)) + 1}: a record may" in error_of(*options, stdin=given)
    assert sum(map(len, read)) < 10_000
    result = succeeds(*options, "--skip-bad", stdin=given)
    assert len(conllu.parse(result.stdout)) == 2 and "Left out 1 " in result.stderr


def test_a_paragraph_of_any_length_is_cut_and_loses_nothing(monkeypatch):
    for module in (paragraphs, records):
        monkeypatch.setattr(module, "HARD_LIMIT", 50)
        monkeypatch.setattr(module, "SOFT_LIMIT", 20)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 7)
    text = "Otters swim in the pond. " * 9 + "é" * 120 + "\nA long line ends here.\nAnd so on."
    command = "parse", "-", "--input-format", "paragraphs"
    rows = bulk.read_jsonl(succeeds(*command, "--output-format", "jsonl", stdin=text).stdout)
    assert "".join(row["text"] for row in rows) == text.replace("\n", " ")
    assert max(len(row["text"]) for row in rows) <= 50 and {row["id"] for row in rows} == {"1"}
    assert succeeds(*command, stdin=text).stdout.count("# newpar") == 1


def test_conllu_into_another_format(edge_cases):
    output = succeeds("parse", edge_cases / "c07_mwt.conllu", "--output-format", "jsonl").stdout
    assert bulk.read_jsonl(output)[0]["words"] == ["Vamos", "a", "el", "lago"]


def test_a_pipeline_with_more_components_goes_through_docs(tmp_path):
    nlp = load_pipeline("en_ewt_fast")
    nlp.add_pipe("sentencizer", first=True, config={"punct_chars": [","]})
    nlp.to_disk(tmp_path / "model")
    output = succeeds("parse", "-", "-m", tmp_path / "model", stdin="One, two. Three.").stdout
    assert [one.metadata["text"] for one in conllu.parse(output)] == ["One,", "two. Three."]


def test_urls_in_and_out(awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(locks, "LEASE_SECONDS", 0.05)
    store, root = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    store.pipe(f"{root}/in/a[1].jsonl", awkward.read_bytes())
    store.pipe(f"{root}/.out.fastdep-job/lock", b"a dead job's lease")
    succeeds("parse", f"{root}/in", "-o", f"{root}/out", "--shard-size", 1)
    expected = succeeds("parse", awkward, "--shard-size", 1).stdout_bytes
    assert store.cat_file(f"{root}/out/a[1].conllu") == expected
    assert (
        "done already"
        in succeeds("parse", f"{root}/in/*", "-o", f"{root}/out", "--shard-size", 1).stderr
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--input-format", "xml"], "must be one of"),
        (["--encoding", "rot13"], "not a known text encoding"),
        (["-o", "out.jsonl", "--output-format", "conllu"], "disagrees"),
        (["-o", "out.parquet.gz"], "compressed within"),
        (["-o", "folder/"], "has no name"),
        (["-o", "nowhere://out"], "cannot open"),
        (["--processes", 2, "--scheduler", "a"], "exclude each other"),
        (["*.nothing"], "nothing matches"),
    ],
)
def test_bad_options(options, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cause in error_of("parse", "-", *options, stdin="A.")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("codec", CODECS)
def test_a_damaged_later_stream_is_not_taken_for_the_end(codec, tmp_path):
    stream, path = CODECS[codec].compress(b"Otters swim.\n\n"), tmp_path / f"in.txt.{codec}"
    path.write_bytes(3 * stream)
    assert len(conllu.parse(succeeds("parse", path).stdout)) == 3
    path.write_bytes(stream + b"?" + stream[1:] + stream)
    assert "damaged" in error_of("parse", path)


def test_spacy_is_not_left_to_peel_an_endless_row_of_punctuation():
    text = f"{'=' * 5000} :{')' * 5000} )"
    options = "--output-format", "jsonl", "--tokenizer", "spacy"
    (row,) = bulk.read_jsonl(succeeds("parse", "-", *options, stdin=text).stdout)
    assert len(row["words"]) < 1000 and "".join(row["words"]) == text.replace(" ", "")


def test_a_very_long_document_becomes_several_rows(tmp_path):
    nlp = load_pipeline("en_ewt_fast")
    text = f"Otters swim{' ' * 600}in the pond.\n\n" * 2000
    source = bulk.write_jsonl(tmp_path / "in.jsonl", [text])
    succeeds("parse", source, "-o", tmp_path / "out.parquet")
    rows = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    assert len(text) > nlp.max_length and [row["id"] for row in rows] == ["d0", "d0"]
    assert rows[0]["text"] + rows[1]["text"] == text and rows[1]["text"].startswith("Otters")
    assert bulk.rebuilt(succeeds("parse", source).stdout) == [("d0", text)]


def test_comments_that_stand_alone_survive_a_cut(tmp_path):
    text = "".join(
        f"# newdoc id = {n}\n\n\n{one.to_conllu()}" for n, one in enumerate(toy.sentences(200))
    )
    assert succeeds("parse", "-", "--shard-size", 1, stdin=text).stdout.count("# newdoc") == 200


def test_a_tag_that_is_no_upos_becomes_the_xpos(edge_cases, tmp_path):
    succeeds("parse", next(edge_cases.glob("c20*")), "-o", tmp_path / "out.spacy")
    doc = next(DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab))
    assert all(token.tag_ for token in doc)


def test_linked_folders_and_an_output_above_the_input(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bulk.write_jsonl(tmp_path / "elsewhere" / "a.jsonl", ["Otters swim."])
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    succeeds("parse", "in", "-o", ".")
    succeeds("parse", "elsewhere/*.jsonl", "-o", ".")
    assert sorted(map(str, Path().glob("**/*.conllu"))) == ["a.conllu", "linked/a.conllu"]
