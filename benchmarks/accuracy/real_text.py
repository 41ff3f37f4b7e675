"""Figures that need no gold, and that show where a model stumbles on news it did not learn from.

    python -m benchmarks.accuracy.real_text [NAME...] [--model PIPELINE] [--show N] [--read N]

Each NAME is a bundled model's, and its recipe gives its language and its text. The news is NTREX,
below FASTDEP_DATA, with five sentences to a paragraph. A lemma is a word of the language if the
recipe's text, treebanks or table of lookups hold it, or simplemma's lexicon does, or
Sudachi's for Japanese.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from unicodedata import category

import simplemma
import sudachipy

from benchmarks.common import read_gold
from benchmarks.recipes import recipe_of
from spacy_fastdep import Parser, pretrained
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.entities import entity_tags
from spacy_fastdep.formats.conllu.reader import parse_conllu
from spacy_fastdep.formats.conllu.sentence import DEPREL, FORM, HEAD, ID, LEMMA, UPOS, Sentence
from spacy_fastdep.recipes.recipe import Recipe
from spacy_fastdep.recipes.recipe_file import DATA
from spacy_fastdep.training.morphology.lexicon import read_lexicon
from spacy_fastdep.training.text.statistics import TextStatistics

LINES_A_PARAGRAPH = 5
UNSPACED = ("ja", "zh")


def news(lang: str) -> list[str]:
    name = "text-more/ntrex_news" if lang == "en" else f"text-{lang}/ntrex"
    lines = list(read_lines(Path(os.environ[DATA], f"{name}.txt.xz")))
    joint = "" if lang in UNSPACED else " "
    starts = range(0, len(lines), LINES_A_PARAGRAPH)
    return [joint.join(lines[start : start + LINES_A_PARAGRAPH]) for start in starts]


def word_test(recipe: Recipe, text: TextStatistics) -> Callable[[str], bool]:
    known = {*text.words, *map(str.lower, text.compounds)}
    gold = (sentence for path in recipe.treebanks for sentence in read_gold(path))
    known |= {row[LEMMA].lower().partition("+")[0] for one in gold for row in one.words}
    listed = read_lexicon([], recipe.lang if recipe.lookups else None).lemmas
    known |= {lemma.lower() for lemmas in listed.values() for lemma in lemmas}
    japanese = sudachipy.Dictionary() if recipe.lang == "ja" else None

    def is_word(lemma: str) -> bool:
        # Korean lemmas list their morphemes, and Dutch ones mark a compound's parts.
        lemma = lemma.partition("+")[0].replace("_", "")
        if lemma.lower() in known:
            return True
        if japanese:
            return any(one.dictionary_form() == lemma for one in japanese.lookup(lemma))
        with suppress(ValueError):  # it lacks some languages
            return simplemma.is_known(lemma, lang=recipe.lang)
        return False

    return is_word


def validator_errors(conllu: str, lang: str) -> list[str]:
    script = "import sys; from udtools.cli import main; sys.exit(main())"
    options = "--lang", "no" if lang == "nb" else lang, "--level", "3", "--max-err", "0", "-"
    said = subprocess.run(
        [sys.executable, "-c", script, *options], input=conllu, capture_output=True, text=True
    )
    if not re.search(r"\*\*\* (PASSED|FAILED)", output := said.stdout + said.stderr):
        raise SystemExit(f"the validator did not finish: {output[-500:]}")
    return re.findall(r"\[L3 (?!WARNING)\w+ ([\w-]+)\]", output)


def cut_strings(sentence: Sentence) -> Iterator[str]:
    """What is cut between two spaces, but for the marks at its two ends."""
    chunk: list[str] = []
    for token in sentence.tokens():
        chunk.append("+".join(row[FORM] for row in token.words))
        if token.space_after:
            words = [n for n, one in enumerate(chunk) if any(map(str.isalnum, one))]
            if words and (words[1:] or "+" in chunk[words[0]]):
                yield "|".join(chunk[words[0] : words[-1] + 1])
            chunk = []


def in_brief(sentence: Sentence) -> str:
    rows, tags = sentence.words, entity_tags(sentence) or [""] * len(sentence.words)
    return " ".join(
        f"{row[ID]}:{row[FORM]}"
        + (f"={row[LEMMA]}" if row[LEMMA].lower() != row[FORM].lower() else "")
        + (f"/{row[DEPREL]}>{row[HEAD]}" if row[UPOS] != "PUNCT" else "")
        + (f"[{tag}]" if tag else "")
        for row, tag in zip(rows, tags, strict=True)
    )


def report(name: str, model: str, n_shown: int, n_read: int) -> None:
    recipe = recipe_of(name)
    lang = str(recipe.lang)
    conllu = Parser.load(model).parse(news(lang)).to_conllu()
    sentences = list(parse_conllu(conllu.split("\n"), model, Faults()))
    lines = [line for path in set(recipe.text) for line in read_lines(path)]
    is_word = word_test(recipe, text := TextStatistics(lines))
    verbs = [row for sentence in sentences for row in sentence.words if row[UPOS] == "VERB"]
    unknown = {lemma for lemma in {row[LEMMA] for row in verbs} if not is_word(lemma)}

    def closes(mark: str) -> bool:
        return category(mark[0]) == "Pe" or text.quote_sides.get(mark) is False

    texts = [sentence.text() for sentence in sentences]
    figures = {
        "no word": ([one for one in texts if not any(map(str.isalnum, one))], sentences),
        "closing mark": ([one[:40] for one in texts if closes(one[0])], sentences),
        "verbs": ([f"{row[FORM]}→{row[LEMMA]}" for row in verbs if row[LEMMA] in unknown], verbs),
    }
    figures["errors"] = (
        ([], []) if name == "en_web_fast" else (validator_errors(conllu, lang), sentences)
    )
    if lang == "zh":  # a verb is its own lemma
        figures["verbs"] = [], []
    shares = (
        f"{100 * len(found) / len(among):.2f}" if among else "" for found, among in figures.values()
    )
    print(f"| `{name}` | {len(sentences):,} | {' | '.join(shares)} |", flush=True)
    examples = {kind: found for kind, (found, _) in figures.items()}
    examples["cut"] = [one for sentence in sentences for one in cut_strings(sentence)]
    for kind, found in examples.items() if n_shown else ():
        print(f"{kind}:", *(f"{one} ({n})" for one, n in Counter(found).most_common(n_shown)))
    for sentence in sentences[:: len(sentences) // n_read][:n_read] if n_read else ():
        print(in_brief(sentence))


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("names", nargs="*", default=pretrained.LANGUAGES, metavar="NAME")
    arguments.add_argument("--model", help="a pipeline to try in the place of the bundled model")
    arguments.add_argument("--show", type=int, default=0, help="the commonest of each kind")
    arguments.add_argument("--read", type=int, default=0, help="parsed sentences to print")
    args = arguments.parse_args()
    print(
        "| model | sentences | % with no word | % that start with a closing mark "
        "| % of verbs whose lemma is no word | UD's errors in 100 sentences |\n" + "|---" * 6 + "|"
    )
    for name in args.names:
        report(name, args.model or name, args.show, args.read)


if __name__ == "__main__":
    main()
