"""The Wall Street Journal part of the Penn Treebank, in its standard split."""

import re
from pathlib import Path

from spacy_fastdep.errors import UserError
from spacy_fastdep.treebanks.inputs import visible_files

from .corpus import Splits, find_folder, report_gap, split_files

SECTIONS = {"train": range(2, 22), "dev": range(22, 23), "test": range(23, 24)}
LAYOUT = """expected the folder of LDC99T42, or one below it, in upper or lower case:
  treebank_3/parsed/mrg/wsj/
    02/wsj_0200.mrg ... 21/wsj_2172.mrg   (train)
    22/wsj_2200.mrg ...                   (dev)
    23/wsj_2300.mrg ...                   (test)
or a folder of converted files: train.conllu, dev.conllu and test.conllu"""
_BELOW = ("treebank_3/parsed/mrg/wsj", "parsed/mrg/wsj", "mrg/wsj", "wsj", "")
_FILE_NAME = re.compile(r"wsj_(\d\d)\d\d\.mrg(\.gz|\.bz2|\.xz)?", re.IGNORECASE)


def locate(root: Path, allows_gaps: bool = False) -> Splits:
    folder = next(iter(find_folder(root, *_BELOW)), None)
    if folder is None:
        raise UserError(f"{root} is not a folder; {LAYOUT}")
    if all((converted := split_files(root)).values()):
        return converted
    by_section: dict[int, list[Path]] = {}
    for path in visible_files(folder):
        if name := _FILE_NAME.fullmatch(path.name):
            by_section.setdefault(int(name[1]), []).append(path)
    splits = {}
    for split, sections in SECTIONS.items():
        splits[split] = [path for section in sections for path in by_section.get(section, [])]
        missing = ", ".join(f"{section:02}" for section in sections if section not in by_section)
        if not splits[split]:
            raise UserError(f"{folder} has no files of the {split} sections; {LAYOUT}")
        if len({path.name.lower().split(".")[0] for path in splits[split]}) < len(splits[split]):
            raise UserError(f"{folder} has several copies of some {split} files; {LAYOUT}")
        if missing:
            report_gap(f"{folder} lacks the sections {missing}", allows_gaps)
    return splits
