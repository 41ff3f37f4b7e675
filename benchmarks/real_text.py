"""Figures that need no gold, and that show where a model stumbles on plain text.

    python benchmarks/real_text.py MODEL TEXT --words FILE... [--lookups LL] [--show N]

TEXT has a sentence on each line, and five of them make a paragraph. A lemma is a word of the
language if the --words files hold it, or the table of spacy-lookups-data does.
"""

import argparse
from collections import Counter
from pathlib import Path
from unicodedata import category

from spacy_fastdep import Parser
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.reader import parse_conllu
from spacy_fastdep.formats.conllu.sentence import FORM, LEMMA, UPOS
from spacy_fastdep.training.morphology.lexicon import read_lexicon
from spacy_fastdep.training.text.statistics import TextStatistics

LINES_A_PARAGRAPH = 5


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("model")
    arguments.add_argument("text", type=Path)
    arguments.add_argument("--words", type=Path, nargs="+", required=True)
    arguments.add_argument("--lookups", metavar="LL")
    arguments.add_argument("--show", type=int, default=0, help="examples of each kind")
    args = arguments.parse_args()
    lines = list(read_lines(args.text))
    starts = range(0, len(lines), LINES_A_PARAGRAPH)
    paragraphs = [" ".join(lines[start : start + LINES_A_PARAGRAPH]) for start in starts]
    conllu = Parser.load(args.model).parse(paragraphs).to_conllu()
    sentences = list(parse_conllu(conllu.split("\n"), args.model, Faults()))
    text = TextStatistics([line for path in args.words for line in read_lines(path)])
    known = {*text.words, *map(str.lower, text.compounds)}
    known |= {one.lower() for own in read_lexicon([], args.lookups).lemmas.values() for one in own}

    def closes(mark: str) -> bool:
        return category(mark[0]) == "Pe" or text.quote_sides.get(mark) is False

    verbs = [row for sentence in sentences for row in sentence.words if row[UPOS] == "VERB"]
    tokens = [token for sentence in sentences for token in sentence.tokens()]
    figures = {
        "sentences hold no word": (
            [one.text() for one in sentences if not any(map(str.isalnum, one.text()))],
            sentences,
        ),
        "sentences start with a closing mark": (
            [one.text()[:40] for one in sentences if closes(one.words[0][FORM])],
            sentences,
        ),
        "verbs have a lemma that is no word": (
            [f"{row[FORM]} → {row[LEMMA]}" for row in verbs if row[LEMMA].lower() not in known],
            verbs,
        ),
        "tokens have several words": (
            ["+".join(row[FORM] for row in one.words) for one in tokens if one.is_multiword],
            tokens,
        ),
    }
    for name, (found, among) in figures.items():
        print(f"{100 * len(found) / len(among):.2f}% of {len(among):,} {name}")
        if args.show:
            print("   ", Counter(found).most_common(args.show))


if __name__ == "__main__":
    main()
