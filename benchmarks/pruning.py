"""What pruning costs each bundled UD model, from the raw text of its treebank's dev set.

python benchmarks/pruning.py DATA
"""

import argparse
from pathlib import Path

from common import read_gold
from raw_accuracy import split_of

from spacy_fastdep import pretrained
from spacy_fastdep.annotations import Annotations, Document
from spacy_fastdep.formats.conllu.conversion import to_sentences
from spacy_fastdep.runtime.annotator import CoreAnnotator
from spacy_fastdep.runtime.core import ParserCore
from spacy_fastdep.storage.model_files import SavedModel, read_folder
from spacy_fastdep.storage.parts import PRUNING
from spacy_fastdep.treebanks.raw_text import raw_paragraphs
from spacy_fastdep.treebanks.scoring import score

TREEBANKS = {
    "en_ewt_fast": "UD_English-EWT",
    "en_ewt_accurate": "UD_English-EWT",
    "fr_sequoia_fast": "UD_French-Sequoia",
    "pt_bosque_fast": "UD_Portuguese-Bosque",
    "ja_gsd_fast": "UD_Japanese-GSD",
}


def parsed(saved: SavedModel, texts: list[str]) -> Annotations:
    core = ParserCore(saved)
    return CoreAnnotator(core, core.tokenizer, 1).parse_text([*map(Document, texts)], "lines")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("data", type=Path)
    data = arguments.parse_args().data
    print(f"{'':18}{'LAS, whole':>12}{'pruned':>12}{'% same arcs':>14}")
    for model, treebank in TREEBANKS.items():
        gold = read_gold(split_of(data / "ud" / treebank, "dev"))
        saved = read_folder(pretrained.folder(model))
        others = {name: part for name, part in saved.parts.items() if name != PRUNING}
        whole, pruned = (
            parsed(one, raw_paragraphs(gold)) for one in (saved._replace(parts=others), saved)
        )
        scores = [score(gold, list(to_sentences(one))).metrics["LAS"].f1 for one in (whole, pruned)]
        has_same_label = whole.columns["deprels"].codes == pruned.columns["deprels"].codes
        same = 100 * (has_same_label & (whole.heads == pruned.heads)).mean()
        print(f"{model:18}{scores[0]:>12.2f}{scores[1]:>12.2f}{same:>14.1f}", flush=True)


if __name__ == "__main__":
    main()
