"""English OntoNotes 5, in the standard split by document ID."""

from collections import defaultdict
from pathlib import Path

from spacy_fastdep.errors import UserError
from spacy_fastdep.files.outputs import output_folder
from spacy_fastdep.progress import count, say
from spacy_fastdep.treebanks.inputs import treebank_files, visible_files

from .assets import archive_files, local_copy, verify
from .corpus import Splits, find_folder, report_gap, split_files

FOLDERS = {"train": "train", "dev": "development", "test": "test"}
# Of the sorted IDs, one a line, in release v12 of ontonotes/conll-formatted-ontonotes-5.0.
SHA256 = {
    "train.ids": "5484c09fb8fb6d709e99749ff061b24c422760015fd8b7620660e300aed141f8",
    "development.ids": "aed16f2d176072436731eaee838460ff11988a4536be6c50854a06f7f710f76d",
    "test.ids": "b49444f569b9014e609a321c32fa57c60d9b47bb7c897738296365e590633d9d",
}
LAYOUT = """expected the folder of LDC2013T19:
  ontonotes-release-5.0/data/files/data/english/annotations/bc/cctv/00/cctv_0001.parse
or the CoNLL-2012 folders, with their words filled in:
  conll-2012/v4/data/{train,development,test}/data/english/annotations/.../*_gold_conll
or a folder of converted files: train.ddr, dev.ddr and test.ddr (or .conllu)"""
_ANNOTATIONS = "data/english/annotations"
_RELEASE = Path("ontonotes-release-5.0/data/files", _ANNOTATIONS).parts
_CONLL_2012 = ("", "data", "v4/data", "v12/data", "conll-2012/v4/data")
_CONLL_2012 += ("conll-formatted-ontonotes-5.0/data",)


def locate(root: Path, url: str, assets: Path, allows_gaps: bool = False) -> Splits:
    if not root.is_dir():
        raise UserError(f"{root} is not a folder; {LAYOUT}")
    if all((converted := split_files(root)).values()):
        return converted
    for data in find_folder(root, *_CONLL_2012):
        found = {
            split: next(iter(find_folder(data, f"{name}/{_ANNOTATIONS}")), None)
            for split, name in FOLDERS.items()
        }
        if all(found.values()):
            return {split: treebank_files(folder, say) for split, folder in found.items() if folder}
    below = ("/".join(_RELEASE[start:]) for start in range(len(_RELEASE)))
    for folder in [
        *find_folder(root, *below),
        *([root] if root.name.lower() == "annotations" else []),
    ]:
        return _split_by_ids(folder, _id_lists(url, assets), allows_gaps)
    raise UserError(f"{root} holds no English OntoNotes; {LAYOUT}")


def _split_by_ids(annotations: Path, id_lists: Path, allows_gaps: bool) -> Splits:
    documents = {
        path.relative_to(annotations).with_suffix("").as_posix().lower(): path
        for path in visible_files(annotations)
        if path.suffix.lower() == ".parse"
    }
    splits = {}
    for split, name in FOLDERS.items():
        ids = (id_lists / f"{name}.ids").read_text().lower().split()
        splits[split] = [documents[document] for document in ids if document in documents]
        if not splits[split]:
            raise UserError(f"{annotations} has none of the {split} documents; {LAYOUT}")
        if n_missing := len(ids) - len(splits[split]):
            lacks = count(n_missing, f"{split} document")
            report_gap(f"{annotations} lacks {lacks}", allows_gaps)
    return splits


def _id_lists(url: str, assets: Path) -> Path:
    folder = local_copy("ontonotes-split-ids") or assets / "ontonotes-split-ids"
    if not folder.is_dir():
        ids = defaultdict(set)
        for path, _ in archive_files(url):
            above, found, document = path.as_posix().partition(f"/{_ANNOTATIONS}/")
            if found and path.suffix.endswith("gold_skel"):
                ids[above.rpartition("/")[2]].add(document.removesuffix(path.suffix))
        with output_folder(folder) as draft:
            for name in FOLDERS.values():
                lines = "".join(f"{document}\n" for document in sorted(ids[name]))
                (draft / f"{name}.ids").write_bytes(lines.encode())
            verify(draft, SHA256, url)
    verify(folder, SHA256, str(folder))
    return folder
