"""How closely some pipelines agree with a teacher on raw text, and how fast each is.

    python -m benchmarks.accuracy.replacement TEXT TEACHER PIPELINE...

Each line of TEXT is a document. Figures are spaCy's own F-scores and accuracies, so LAS leaves out
punctuation. Speeds are of a first pass of `nlp.pipe`, with spaCy at its fastest.
"""

import argparse
import time
from pathlib import Path

from spacy.scorer import Scorer, get_ner_prf
from spacy.training import Example
from thinc.api import NumpyOps, set_current_ops

import spacy_fastdep
from spacy_fastdep.files.lines import read_lines


def agreement(docs, references):
    examples = list(map(Example, docs, references))
    scores = Scorer.score_tokenization(examples) | get_ner_prf(examples)
    scores |= Scorer.score_deps(examples, "dep", ignore_labels=("p", "punct"))
    for name in ("tag", "pos", "morph", "lemma"):
        scores |= Scorer.score_token_attr(examples, name)
    for name in ("sents", "noun_chunks"):
        scores |= Scorer.score_spans(examples, name, labeled=False)
    names = "token_f sents_f tag_acc pos_acc morph_acc lemma_acc dep_las ents_f noun_chunks_f"
    return {name: 100 * scores[name] for name in names.split()}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("text", type=Path)
    arguments.add_argument("pipelines", nargs="+")
    args = arguments.parse_args()
    set_current_ops(NumpyOps(use_blis=False))
    texts, references = list(read_lines(args.text)), None
    for name in args.pipelines:
        nlp = spacy_fastdep.load(name)
        started = time.perf_counter()
        docs = list(nlp.pipe(texts, batch_size=64))
        speed = sum(map(len, docs)) / (time.perf_counter() - started)
        references = references or docs
        scores = ", ".join(f"{key} {one:.2f}" for key, one in agreement(docs, references).items())
        print(f"{name}: {scores}; {speed:,.0f} words/s", flush=True)


if __name__ == "__main__":
    main()
