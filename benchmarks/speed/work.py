"""The bytes and the arithmetic that a word needs in a table model, counted on real text.

    python -m benchmarks.speed.work TEST.conllu [--model M]

It follows the NumPy reference through every tenth Doc.
"""

from collections import Counter

import numpy

from benchmarks.common import fresh_docs, gold_and_model, read_gold, ten_sentence_texts
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline
from spacy_fastdep.runtime.engine import reference
from spacy_fastdep.runtime.engine.fixed_point import Rows
from spacy_fastdep.runtime.engine.tables import Tables
from spacy_fastdep.runtime.text.words import FIRST_AFFIX, WORD, Words
from spacy_fastdep.transitions.slots import Area, Relation


def window_units(rows: Rows, words: Words) -> int:
    """A word gives each place its own row, its shape's, and if it is unknown its affixes'."""
    n_affixes = numpy.count_nonzero(words.features[words.features[:, WORD] == 0, FIRST_AFFIX:])
    n_rows = len(words.starts) * (2 + ("spaces" in rows.offsets)) + n_affixes
    return int(n_rows) * rows.shapes["words"][1] * rows.width


def count(tables: Tables, words: Words) -> dict[str, tuple[int, int]]:
    """For each stage: the 16-bit values that are added, and those that are multiplied."""
    assert tables.tagger and tables.tags
    parsed = reference.parse(tables, words)
    starts, n_asked = parsed["starts"], numpy.count_nonzero(words.starts == 0)
    hidden = reference._window(tables.tagger, words, starts == 1)
    tag_rows = reference._tag_rows(reference._score(tables.tags, hidden), tables.runner_up_margin)
    counts: Counter[str] = Counter()
    for sentence in numpy.split(numpy.arange(len(starts)), numpy.flatnonzero(starts == 1)[1:]):
        count_parsing(tables, words.features[sentence, WORD], tag_rows[sentence], counts)
    width, n_labels = tables.head.labels.weights.shape
    if sets := tables.label_sets:
        arcs, tags = numpy.flatnonzero(parsed["labels"]), parsed["tags"]
        heads = parsed["heads"][arcs]
        n_labels = (
            sets.allowed[tags[arcs], sets.groups[tags[heads]], 1 * (heads < arcs)].sum(1).mean()
        )
    return {
        "find sentences": (
            window_units(tables.segmenter, words) * n_asked // len(starts),
            n_asked * tables.starts.weights.size,
        ),
        "tag": (
            window_units(tables.tagger, words),
            numpy.count_nonzero(hidden > 0) * len(tables.tags.bias),
        ),
        # A choice squares each unit twice, and scores two arcs.
        "parse": (
            counts["rows"] * width,
            round(4 * counts["choices"] + n_labels * counts["arcs"]) * width,
        ),
    }


def count_parsing(
    tables: Tables, word_ids: numpy.ndarray, tag_rows: numpy.ndarray, counts: Counter[str]
) -> None:
    score = reference._state_scorer(tables, tables.parser.of("words")[word_ids], tag_rows, None)
    buffers_seen = set()

    def counted(slot_words: list[int], labels: numpy.ndarray) -> tuple:
        counts["choices"] += 1
        # The buffer comes first among the slots, and its rows are added once for each shift.
        is_new = slot_words[0] not in buffers_seen
        buffers_seen.add(slot_words[0])
        for slot, word in zip(tables.slots, slot_words, strict=True):
            if word >= 0 and (is_new or slot.area == Area.STACK):
                n_tags = slot.reads_tag * numpy.count_nonzero(tag_rows[word])
                counts["rows"] += slot.reads_word + n_tags + (slot.relation != Relation.SELF)
        return score(slot_words, labels)

    reference.parse_sentence(len(word_ids), tables.slots, counted)
    counts["arcs"] += len(word_ids) - 1


def main() -> None:
    gold, model = gold_and_model(__doc__)
    nlp = load_pipeline(model)
    parser = fast_parsers(nlp)[0]
    if parser.settings.tags.source != "tagger" or parser.settings.encoder.kind != "none":
        raise SystemExit(f"{model} is not a table model with its own tagger")
    docs = fresh_docs(nlp, ten_sentence_texts(read_gold(gold))[::10])
    read = parser.doc_parser.read(docs)
    words = parser.core.stages.with_fewer_open_starts(read.words, read.types)
    found = count(parser.core.cpu.tables, words)
    found["all"] = tuple(numpy.sum(list(found.values()), axis=0))
    print(f"{'for each word':16}{'additions':>11}{'products':>11}{'row bytes':>12}")
    for stage, (added, multiplied) in found.items():
        row = numpy.array([added, multiplied, 2 * added]) / len(words.starts)
        print(f"{stage:16}{row[0]:>11,.0f}{row[1]:>11,.0f}{row[2]:>12,.0f}")


if __name__ == "__main__":
    main()
