"""Finding and downloading the corpora. Downloads come from a server that the test starts."""

import functools
import hashlib
import http.server
import io
import tarfile
import threading

import pytest
from support import corpora, toy

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from workflow import ontonotes, ptb, ud
from workflow.corpus import Corpus

ARCHIVE = "UD_Toy/archive/refs/tags/r1.tar.gz"


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serves {member: bytes} as an archive, and returns the server's address."""
    monkeypatch.delenv("FASTDEP_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")

    def write(name, members):
        path = tmp_path / "site" / name
        path.parent.mkdir(parents=True)
        with tarfile.open(path, "w:gz") as archive:
            for member, data in members.items():
                info = tarfile.TarInfo(member)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
        return f"http://127.0.0.1:{server.server_port}"

    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield write
        server.shutdown()


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def test_ud_is_downloaded_once_and_checked(publish, tmp_path, monkeypatch):
    url = publish(ARCHIVE, {"UD_Toy-r1/xx-train.conllu": b"trees", "UD_Toy-r1/a/b.conllu": b""})
    monkeypatch.setitem(ud.SHA256, ("UD_Toy", "r1"), {"xx-train.conllu": sha256(b"trees")})
    folder = ud.locate("UD_Toy", "r1", url, tmp_path / "assets")
    assert [path.name for path in folder.iterdir()] == ["xx-train.conllu"]
    (tmp_path / "site" / ARCHIVE).unlink()
    assert ud.locate("UD_Toy", "r1", url, tmp_path / "assets") == folder


@pytest.mark.parametrize("fault", ["SHA-256", "404", "cannot download"])
def test_a_bad_download_leaves_nothing(publish, tmp_path, monkeypatch, fault):
    url = publish(ARCHIVE, {"UD_Toy-r1/xx-train.conllu": b"changed" * 1000})
    monkeypatch.setitem(ud.SHA256, ("UD_Toy", "r1"), {"xx-train.conllu": sha256(b"trees")})
    if fault == "cannot download":
        (tmp_path / "site" / ARCHIVE).write_bytes((tmp_path / "site" / ARCHIVE).read_bytes()[:-40])
    with pytest.raises(UserError, match=fault):
        ud.locate("UD_Toy", "r2" if fault == "404" else "r1", url, tmp_path / "assets")
    assert not list((tmp_path / "assets").iterdir())


def test_the_pinned_checksums_are_those_of_the_local_copies(real_data, tmp_path):
    assert ud.locate("UD_English-EWT", "r2.16", "", tmp_path).resolve().is_relative_to(real_data)
    assert ontonotes._id_lists("", tmp_path).resolve().is_relative_to(real_data)


def test_a_treebank_without_a_dev_file_lends_some_training_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for split in ("train", "test"):
        toy.write(tmp_path / "toy" / f"qq_toy-ud-{split}.conllu", 30)
    corpus = Corpus("ud")
    ud.convert(tmp_path / "toy", "auto", corpus)
    sizes = [len(list(read_conllu(corpus.file(f"{s}.conllu"), Faults()))) for s in ("train", "dev")]
    assert (sizes, corpus.lang) == ([27, 3], "xx")


@pytest.mark.parametrize("recase", [str.lower, str.upper])
@pytest.mark.parametrize("below", ["", "parsed/mrg/wsj"])
def test_ptb_sections(tmp_path, recase, below):
    splits = ptb.locate(corpora.ptb(tmp_path, recase=recase) / recase(below))
    sections = {split: [int(path.parent.name) for path in paths] for split, paths in splits.items()}
    assert sections == {"train": list(range(2, 22)), "dev": [22], "test": [23]}


def test_a_partial_ptb_is_refused_unless_gaps_are_allowed(tmp_path, capsys):
    root = corpora.ptb(tmp_path, [*range(2, 20), 22, 23])
    with pytest.raises(UserError, match="lacks the sections 20, 21: .* --vars.skip_bad 1"):
        ptb.locate(root)
    ptb.locate(root, allows_gaps=True)
    assert "lacks the sections 20, 21" in capsys.readouterr().err


def test_ontonotes_is_split_by_fetched_ids(publish, tmp_path, monkeypatch):
    ids = {"train": "bc/a/00/a_1", "development": "bc/a/00/a_0", "test": "nw/b/23/b_5"}
    members = {f"r/data/{s}/data/english/annotations/{d}.gold_skel": b"" for s, d in ids.items()}
    url = publish("v12/ids.tar.gz", members) + "/v12/ids.tar.gz"
    root = corpora.ontonotes(tmp_path / "ldc", [*ids.values(), "wb/in/no/split"])
    with pytest.raises(UserError, match="SHA-256"):
        ontonotes.locate(root, url, tmp_path / "assets")
    checksums = {
        f"{split}.ids": sha256(f"{document}\n".encode()) for split, document in ids.items()
    }
    monkeypatch.setattr(ontonotes, "SHA256", checksums)
    splits = ontonotes.locate(root, url, tmp_path / "assets")
    found = {split: [path.stem for path in paths] for split, paths in splits.items()}
    assert found == {"train": ["a_1"], "dev": ["a_0"], "test": ["b_5"]}


def test_conll_2012_is_split_by_folder(tmp_path):
    splits = ontonotes.locate(corpora.conll_2012(tmp_path), "", tmp_path)
    assert [path.name for path in splits["dev"]] == ["development.v4_gold_conll"]


LOCATORS = [ptb.locate, lambda root: ontonotes.locate(root, "", root)]


@pytest.mark.parametrize("locate", LOCATORS)
def test_a_wrong_path_shows_the_layout(tmp_path, locate):
    for root in (tmp_path, tmp_path / "missing"):
        with pytest.raises(UserError, match="expected the folder of LDC"):
            locate(root)


@pytest.mark.parametrize("locate", LOCATORS)
def test_files_that_another_converter_wrote(tmp_path, locate):
    files = {split: [toy.write(tmp_path / f"{split}.conllu")] for split in ("train", "dev", "test")}
    assert locate(tmp_path) == files
