"""The time that each stage takes for a word, on one thread.

python benchmarks/stages.py TEST.conllu [--model M]
"""

import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from common import fresh_docs, gold_and_model, read_gold, ten_sentence_texts
from spacy_fastdep.engine.cpu.job import Job

from spacy_fastdep.morphology.analyzer import HashedForms
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline

PASSES = 15


def main() -> None:
    gold_path, model = gold_and_model(__doc__)
    nlp = load_pipeline(model)
    parser = fast_parsers(nlp)[0]
    doc_parser = parser.doc_parser
    chunk = doc_parser.core.engine.lone_chunk
    texts = ten_sentence_texts(read_gold(gold_path))
    n_words = sum(len(words) for words, _ in texts)
    seconds: dict[str, list[float]] = defaultdict(lambda: [0.0] * PASSES)

    def timed(run: int, stage: str, call: Callable, *arguments: Any) -> Any:
        started = time.perf_counter()
        result = call(*arguments)
        seconds[stage][run] += time.perf_counter() - started
        return result

    for run in range(PASSES):
        docs = fresh_docs(nlp, texts)
        read = timed(run, "read the Docs", doc_parser.read, docs)
        job = timed(run, "read the Docs", Job, doc_parser.core.engine.network, read.words, False)
        for begin in range(0, n_words, chunk):
            timed(run, "find sentences", job.segment, begin, begin + chunk)
        for begin in range(0, n_words, chunk):
            span = job.sentences(begin, begin + chunk)
            encoded = timed(run, "tag and encode", doc_parser.core.engine.encode, job, *span)
            timed(run, "parse", job.parse, *span, encoded)
        parsed = timed(run, "write the Docs", parser.core.annotations, job.outputs, read.bounds)
        parsed.positions = read.positions
        forms = HashedForms(read.orths, nlp.vocab.strings.__getitem__)
        timed(run, "morphology", parser.core.analyze, parsed, forms, parser.core.word_columns)
        timed(run, "write the Docs", parser.set_annotations, docs, parsed)

    medians = {stage: statistics.median(runs) * 1e9 / n_words for stage, runs in seconds.items()}
    total = sum(medians.values())
    print(f"kernel {doc_parser.core.engine.kernel}; ns a word, median of {PASSES} passes")
    for stage, nanoseconds in [*medians.items(), ("all", total)]:
        print(f"{stage:16}{nanoseconds:>7.0f}{nanoseconds / total:>6.0%}")


if __name__ == "__main__":
    main()
