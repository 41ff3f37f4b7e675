"""Trains UDPipe 1 on a treebank, as a peer for `compare.py` and `languages.py`.

    python -m benchmarks.accuracy.train_udpipe TRAIN.conllu DEV.conllu -o MODEL.udpipe

The settings are UDPipe's defaults, with the best iteration chosen on the dev data. Without --whole
there is no tokenizer and there are no lemmas, which the parser never reads.
"""

import argparse
from pathlib import Path

from ufal import udpipe
from xopen import xopen

TAGGER = "use_lemma=0;provide_lemma=0"


def read(path: Path) -> udpipe.Sentences:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    with xopen(path, encoding="utf-8") as stream:
        reader.setText(stream.read())
    error = udpipe.ProcessingError()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.append(sentence)
    if error.occurred():
        raise SystemExit(f"{path}: {error.message}")
    return sentences


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("train", type=Path)
    arguments.add_argument("dev", type=Path)
    arguments.add_argument("--output", "-o", type=Path, required=True)
    arguments.add_argument("--tagger", default="", help="more of UDPipe's options, as a=1;b=2")
    arguments.add_argument("--parser", default="", help="likewise")
    arguments.add_argument("--tokenizer", default="", help="likewise")
    arguments.add_argument("--whole", action="store_true", help="learn tokens and lemmas too")
    args = arguments.parse_args()
    trainer, error = udpipe.Trainer, udpipe.ProcessingError()
    data = read(args.train), read(args.dev)
    options = trainer.NONE, f"{TAGGER};{args.tagger}", args.parser
    if args.whole:
        options = args.tokenizer, args.tagger, args.parser
    model = trainer.train("morphodita_parsito", *data, *options, error)
    if error.occurred():
        raise SystemExit(error.message)
    args.output.write_bytes(model)


if __name__ == "__main__":
    main()
