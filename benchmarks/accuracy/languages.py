"""A model against UDPipe 1, from the raw text of a treebank's test set: scores, and speed.

    python -m benchmarks.accuracy.languages TEST.conllu MODEL [--udpipe PEER.udpipe] [--text FILE]

The scores are `udeval`'s. With --text, each side is timed on one core, from raw text to CoNLL-U, in
a first pass over that file. UDPipe gets the first part of it, with and without its beam.
"""

import argparse
import io
import time
from collections.abc import Callable
from pathlib import Path

from udtools import udeval
from ufal import udpipe

from benchmarks.common import read_gold
from spacy_fastdep import Parser
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.treebanks.raw_text import raw_paragraphs

MEASURES = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")
PARAGRAPHS_A_CALL, UDPIPE_SHARE = 1000, 0.03
Parse = Callable[[list[str]], str]


def ours(model: str) -> Parse:
    parser = Parser.load(model)
    parser.parse([""])  # this loads the tokenizer
    return lambda paragraphs: parser.parse(paragraphs).to_conllu()


def peer(path: Path, parser_options: str) -> Parse:
    model = udpipe.Model.load(str(path))
    if model is None:
        raise SystemExit(f"{path} is not a UDPipe model")

    def parse(paragraphs: list[str]) -> str:
        pipeline = udpipe.Pipeline(model, "tokenize", "", parser_options, "conllu")
        return pipeline.process("\n\n".join(paragraphs))

    return parse


def words_a_second(parse: Parse, paragraphs: list[str]) -> float:
    started = time.perf_counter()
    starts = range(0, len(paragraphs), PARAGRAPHS_A_CALL)
    parsed = [parse(paragraphs[start : start + PARAGRAPHS_A_CALL]) for start in starts]
    seconds = time.perf_counter() - started
    lines = (line for text in parsed for line in text.split("\n"))
    return sum(line.partition("\t")[0].isdigit() for line in lines) / seconds


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("test", type=Path)
    arguments.add_argument("model")
    arguments.add_argument("--udpipe", type=Path)
    arguments.add_argument("--text", type=Path)
    args = arguments.parse_args()
    sentences = read_gold(args.test)
    text = list(read_lines(args.text)) if args.text else []
    sides = {args.model: (ours(args.model), text)}
    if args.udpipe:
        part = text[: round(UDPIPE_SHARE * len(text))]
        sides["UDPipe 1"] = peer(args.udpipe, ""), part
        sides["UDPipe 1, no beam"] = peer(args.udpipe, "beam_search=1"), part

    def loaded(conllu: str) -> object:
        return udeval.load_conllu(io.StringIO(conllu), "", {})

    print(f"{'':30}{''.join(f'{name:>10}' for name in (*MEASURES, 'words/s'))}")
    for name, (parse, timed) in sides.items():
        speed = f"{words_a_second(parse, timed):>10,.0f}" if timed else ""
        gold = loaded("".join(sentence.to_conllu() for sentence in sentences))
        scores = udeval.evaluate(gold, loaded(parse(raw_paragraphs(sentences))))
        figures = "".join(f"{100 * scores[measure].f1:>10.2f}" for measure in MEASURES)
        print(f"{name:30}{figures}{speed}", flush=True)


if __name__ == "__main__":
    main()
