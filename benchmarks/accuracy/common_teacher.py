"""Adapts the common teacher to a treebank, and scores it on a test set from gold words.

    python -m benchmarks.accuracy.common_teacher TRAIN TEST [--hold-out] [--entities TEST.iob2]

Both precisions are scored, and timed on one thread. --hold-out leaves out of TRAIN what `train`
would when it has no --dev.
"""

import argparse
import tempfile
import time
from pathlib import Path

import torch
from spacy.scorer import get_ner_prf
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.iob2 import parse_iob2
from spacy_fastdep.pipeline.docs.conllu import gold_docs
from spacy_fastdep.recipes.common_teacher import CommonTeacher
from spacy_fastdep.recipes.stages import Stages
from spacy_fastdep.treebanks.holding_out import hold_out
from spacy_fastdep.treebanks.scoring import score


def annotated(annotator, gold):
    sentences = [sentence.unannotated() for sentence in gold]
    vectors = annotator.encode(sentences)
    annotator.add_syntax(sentences, vectors)
    annotator.add_entities(sentences, vectors)
    return sentences


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("train", type=Path)
    arguments.add_argument("test", type=Path)
    arguments.add_argument("--hold-out", action="store_true")
    arguments.add_argument("--entities", type=Path)
    args = arguments.parse_args()
    torch.set_num_threads(1)
    train, test = (list(read_conllu(path, Faults())) for path in (args.train, args.test))
    train = hold_out(train)[0] if args.hold_out else train
    with tempfile.TemporaryDirectory() as folder:
        stages = Stages(Path(folder, "teacher"))
        for name, int8 in ("floats", False), ("--int8", True):
            annotator = CommonTeacher(stages, train, [], int8, -1).annotator
            started = time.process_time()
            parsed = annotated(annotator, test)
            speed = sum(len(one.words) for one in test) / (time.process_time() - started)
            metrics = score(test, parsed).metrics
            found = {one: metrics[one].f1 for one in ("UPOS", "UFeats", "LAS") if one in metrics}
            if args.entities:
                gold = list(parse_iob2(read_lines(args.entities), str(args.entities), Faults()))
                sides = (gold_docs(Vocab(), own, 1) for own in (annotated(annotator, gold), gold))
                found["entities"] = 100 * get_ner_prf(map(Example, *sides))["ents_f"]
            scores = ", ".join(f"{measure} {value:.2f}" for measure, value in found.items())
            print(f"{name}: {scores}; {speed:,.0f} words/s", flush=True)


if __name__ == "__main__":
    main()
