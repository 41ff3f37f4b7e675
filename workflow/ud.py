"""Finding and downloading a Universal Dependencies treebank."""

import re
from pathlib import Path

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.outputs import output_folder
from spacy_fastdep.pipeline.spacy_tokens import rule_tokenizer
from spacy_fastdep.progress import say

from .assets import archive_files, local_copy, verify
from .corpus import Corpus, split_files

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


def locate(treebank: str, release: str, url: str, assets: Path) -> Path:
    """The treebank's folder: the one named, FASTDEP_DATA's copy, or a download."""
    if treebank and Path(treebank).expanduser().is_dir():
        return Path(treebank).expanduser()
    if not re.fullmatch(r"UD_[\w-]+", treebank):
        raise UserError(f"{treebank!r} is no folder, nor a name like UD_French-Sequoia; {LAYOUT}")
    checksums = SHA256.get((treebank, release), {})
    folder = local_copy("ud", treebank) or assets / f"{treebank}-{release}"
    if not folder.is_dir():
        download(f"{url}/{treebank}/archive/refs/tags/{release}.tar.gz", folder, checksums)
    verify(folder, checksums, str(folder))
    return folder


def download(url: str, folder: Path, checksums: dict[str, str]) -> None:
    with output_folder(folder) as draft:
        for path, content in archive_files(url):
            if len(path.parts) == 2 and re.fullmatch(r"[\w.-]+\.conllu|LICENSE\.txt", path.name):
                (draft / path.name).write_bytes(content())
        verify(draft, checksums, url)


def convert(folder: Path, lang: str, corpus: Corpus) -> None:
    parts = split_files(folder)
    for split in ("train", "test"):
        if not parts[split]:
            raise UserError(f"{folder} has no {split} file; {LAYOUT}")
    corpus.write(parts, language_of(parts["train"][0]) if lang == "auto" else lang)


def language_of(path: Path) -> str:
    code = re.match(r"([a-z]{2,3})[-_]", path.name)
    try:
        return rule_tokenizer(code[1] if code else "xx").vocab.lang or "xx"
    except ImportError:
        say(f"spaCy doesn't know the language of {path.name}, so it is xx.")
        return "xx"
