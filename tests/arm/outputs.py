"""Writes the bundled models' output into a new folder, for check.sh to compare between CPUs.

Usage: python tests/arm/outputs.py FOLDER [MODEL ...]
"""

import json
import lzma
import os
import platform
import sys
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from support.languages import CASES

import spacy_fastdep
from spacy_fastdep import Parser, ParseResult, pretrained
from spacy_fastdep.runtime.engine.cpu.instruction_sets import supported_kernels

NEWS_LINES, LINES_A_TEXT = 300, 5
SENTENCE_CASES = Path(__file__).parents[1] / "data" / "sentence-cases.txt"
# Each load takes about 15 seconds under QEMU, so only this model is loaded in several ways.
IN_DEPTH = "en_web_fast"


def texts_in(lang: str) -> list[str]:
    """Each text has several lines, so that the model must find the sentences."""
    if data := os.environ.get("FASTDEP_DATA"):
        name = "text-more/ntrex_news" if lang == "en" else f"text-{lang}/ntrex"
        with lzma.open(Path(data, f"{name}.txt.xz"), "rt", encoding="utf-8") as news:
            lines = [line.strip() for line in islice(news, NEWS_LINES)]
    else:
        lines = [CASES[lang][0], *SENTENCE_CASES.read_text("utf-8").splitlines()]
    starts = range(0, len(lines), LINES_A_TEXT)
    return [" ".join(lines[start : start + LINES_A_TEXT]) for start in starts]


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=0)


def word_table(result: ParseResult) -> str:
    """This keeps every bit of the probabilities, which show a change that turns no decision."""
    columns = result.to_arrow("words").to_pydict()
    assert len(set(columns["arc_prob"])) > 1
    return as_json(columns)


def outputs(name: str) -> Iterator[tuple[str, str]]:
    """Gives each file's suffix and text."""
    texts = texts_in(pretrained.LANGUAGES[name])
    result = Parser.load(name, probabilities=True).parse(texts)
    yield "conllu", result.to_conllu()
    yield "arrow.json", word_table(result)
    if name == IN_DEPTH:
        with_beam = Parser.load(name, threads=2, beam=4, probabilities=True)
        yield "beam.json", word_table(with_beam.parse(texts))
        docs = list(spacy_fastdep.load(name).pipe(texts))
        assert any(doc.ents for doc in docs)
        yield "spacy.json", as_json([doc.to_json() for doc in docs])


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:] or list(pretrained.LANGUAGES)
    if unknown := [name for name in names if name not in pretrained.LANGUAGES]:
        raise SystemExit(f"error: there is no bundled model {unknown[0]}")
    kernel = supported_kernels()[0]
    assert platform.machine() == folder.name
    assert (kernel == "neon") == (folder.name == "aarch64"), kernel
    folder.mkdir(parents=True)
    for name in names:
        for suffix, output in outputs(name):
            (folder / f"{name}.{suffix}").write_text(output, "utf-8")
    rows = (row for path in folder.glob("*.conllu") for row in path.read_bytes().splitlines())
    n_words = sum(row.partition(b"\t")[0].isdigit() for row in rows)
    print(f"{folder.name}: {len(names)} models parsed {n_words:,} words with the {kernel} kernels")


if __name__ == "__main__":
    main()
