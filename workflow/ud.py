"""Finding, downloading and splitting a Universal Dependencies treebank."""

import hashlib
import http.client
import os
import re
import shutil
import tarfile
import tempfile
import urllib.request
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import spacy

from spacy_fastdep.cli.console import say
from spacy_fastdep.errors import UserError
from spacy_fastdep.treebanks.conllu_reader import read_conllu
from spacy_fastdep.treebanks.faults import Faults
from spacy_fastdep.treebanks.lines import content_suffix
from spacy_fastdep.treebanks.sentence import Sentence

from .corpus import SPLITS, Corpus

# Of the files, since GitHub does not promise that its archives keep their bytes.
SHA256 = {
    ("UD_English-EWT", "r2.16"): {
        "en_ewt-ud-train.conllu": "3fb78e2b55482c8ee00caa653af436c88c9e5bc9a73ce26e4ae3ddc79d2b7e7b",  # noqa: E501
        "en_ewt-ud-dev.conllu": "531a54ff90d6ab12201c5a50c3e78e6ddac4de69abc4bce5d275d3cd29efe2b6",
        "en_ewt-ud-test.conllu": "e266e515a0a7547657ed3d90d9ba46487d6bd251f27ad4269d4e8a427c8555cd",
    }
}
LAYOUT = """expected a folder like this, where the dev file is optional:
  UD_French-Sequoia/
    fr_sequoia-ud-train.conllu
    fr_sequoia-ud-dev.conllu
    fr_sequoia-ud-test.conllu"""
# A treebank with no dev set gives up one training sentence in this many.
DEV_INTERVAL = 10


def locate(treebank: str, release: str, url: str, assets: Path) -> Path:
    """The treebank's folder: the one named, FASTDEP_DATA's copy, or a download."""
    if treebank and Path(treebank).expanduser().is_dir():
        return Path(treebank).expanduser()
    if not re.fullmatch(r"UD_[\w-]+", treebank):
        raise UserError(f"{treebank!r} is no folder, nor a name like UD_French-Sequoia; {LAYOUT}")
    checksums = SHA256.get((treebank, release), {})
    data = os.environ.get("FASTDEP_DATA")
    if data and not Path(data).is_dir():
        raise UserError(f"FASTDEP_DATA is {data}, which is not a folder")
    folder = Path(data or "", "ud", treebank)
    if not data or not folder.is_dir():
        folder = assets / f"{treebank}-{release}"
    if not folder.is_dir():
        download(f"{url}/{treebank}/archive/refs/tags/{release}.tar.gz", folder, checksums)
    verify(folder, checksums, str(folder))
    return folder


def download(url: str, folder: Path, checksums: dict[str, str]) -> None:
    say(f"Downloading {url}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "treebank")
        draft.mkdir()
        try:
            with (
                urllib.request.urlopen(url, timeout=60) as response,
                tarfile.open(fileobj=response, mode="r|gz") as archive,
            ):
                for member in archive:
                    path = PurePosixPath(member.name)
                    is_wanted = re.fullmatch(r"[\w.-]+\.conllu|LICENSE\.txt", path.name)
                    if member.isfile() and is_wanted and len(path.parts) == 2:
                        with (draft / path.name).open("wb") as out:
                            shutil.copyfileobj(archive.extractfile(member), out)  # type: ignore
        except (OSError, ValueError, tarfile.TarError, http.client.HTTPException) as error:
            raise UserError(f"cannot download {url}: {error}") from None
        verify(draft, checksums, url)
        draft.rename(folder)


def verify(folder: Path, checksums: dict[str, str], source: str) -> None:
    for name, expected in checksums.items():
        if not (folder / name).is_file():
            raise UserError(f"{source} has no {name}")
        found = hashlib.sha256((folder / name).read_bytes()).hexdigest()
        if found != expected:
            raise UserError(f"{name} from {source} has the SHA-256 {found}, not {expected}")


def convert(folder: Path, lang: str, corpus: Corpus) -> None:
    files = sorted(path for path in folder.iterdir() if content_suffix(path) == ".conllu")
    parts = {
        split: [path for path in files if re.search(rf"(^|[-_.]){split}[-_.]", path.name.lower())]
        for split in SPLITS
    }
    for split in ("train", "test"):
        if not parts[split]:
            raise UserError(f"{folder} has no {split} file; {LAYOUT}")
    splits: dict[str, Iterable[Sentence]] = {split: _read(parts[split]) for split in SPLITS}
    if not parts["dev"]:
        say(f"There is no dev file, so one training sentence in {DEV_INTERVAL} is held out.")
        splits["train"] = (s for i, s in enumerate(_read(parts["train"])) if i % DEV_INTERVAL)
        splits["dev"] = (s for i, s in enumerate(_read(parts["train"])) if not i % DEV_INTERVAL)
    corpus.write(splits, _language(parts["train"][0]) if lang == "auto" else lang)


def _read(paths: list[Path]) -> Iterator[Sentence]:
    for path in paths:
        yield from read_conllu(path, Faults(report=say))


def _language(path: Path) -> str:
    code = re.match(r"([a-z]{2,3})[-_]", path.name)
    try:
        return spacy.blank(code[1] if code else "xx").lang or "xx"
    except ImportError:
        say(f"spaCy has no tokenizer installed for {path.name}, so the language is xx.")
        return "xx"
