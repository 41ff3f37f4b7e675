"""F-scores for persons, organisations and places, from the raw sentences of a Universal NER file.

python -m benchmarks.accuracy.entities FILE.iob2 MODEL...
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from spacy.scorer import PRFScore

from spacy_fastdep import load
from spacy_fastdep.files.lines import read_lines

TYPES = {"PER": "PER", "PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def gold_entities(path: Path) -> Iterator[tuple[str, list[tuple]]]:
    """Each sentence's text, and its entities."""
    for block in "\n".join(read_lines(path)).strip().split("\n\n"):
        lines = block.splitlines()
        text = next(line for line in lines if line.startswith("# text = ")).partition(" = ")[2]
        spans, end = [], 0
        for _, form, tag, *_ in (line.split("\t") for line in lines if line[0] != "#"):
            start = text.index(form, end)
            end = start + len(form)
            if tag != "O":
                spans.append((spans.pop()[0] if tag[0] == "I" else start, end, tag[2:]))
        yield text, spans


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("gold", type=Path)
    arguments.add_argument("models", nargs="+", help="ours, or any spaCy pipeline")
    args = arguments.parse_args()
    texts, wanted = zip(*gold_entities(args.gold), strict=True)
    for model in args.models:
        score = PRFScore()
        for doc, spans in zip(load(model).pipe(texts), wanted, strict=True):
            found = (span for span in doc.ents if span.label_ in TYPES)
            score.score_set(
                {(span.start_char, span.end_char, TYPES[span.label_]) for span in found},
                {span for span in spans if span[2] in TYPES},
            )
        print(f"{model}: F {100 * score.fscore:.2f}, precision {100 * score.precision:.2f}")


if __name__ == "__main__":
    main()
