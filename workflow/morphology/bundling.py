"""Giving the bundled English models new repairs, lemmas and features, in place."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from spacy.util import minibatch

from spacy_fastdep import Parser, pretrained
from spacy_fastdep.cli.last_parts import LastParts
from spacy_fastdep.errors import UserError
from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.pipeline.loading import fast_parsers, load_pipeline
from spacy_fastdep.progress import say
from spacy_fastdep.storage import model_files
from spacy_fastdep.storage.parts import MORPHOLOGY, REPAIRS, Part
from spacy_fastdep.training.morphology.learning import learn
from spacy_fastdep.training.morphology.words import Tag, gold_words

from ..sentences.bundling import EWT, SPACY_MODEL
from . import english

# The classes of words that inflect in English.
INFLECTED = ("NOUN", "VERB", "ADJ", "ADV")
PARAGRAPHS_A_CALL = 2000
SILVER_SENTENCES = 20_000


def relearn_bundled(data: Path, silver: Path | None) -> None:
    """`data` holds EWT, and plain text in the folder `text`. `silver` is in spaCy's labels."""
    if not (data / EWT).exists() or not (texts := sorted(data.glob("text/*.txt*"))):
        raise UserError(f"{data} must hold {EWT}, and some files text/*.txt")
    if silver:
        _relearn(
            [SPACY_MODEL], list(islice(read_conllu(silver, Faults()), SILVER_SENTENCES)), texts
        )
    else:
        treebank = list(english.with_contractions(read_conllu(data / EWT, Faults())))
        _relearn(pretrained.EWT, treebank, texts)


def _relearn(names: Sequence[str], treebank: list[Sentence], texts: list[Path]) -> None:
    words = [word for sentence in treebank for word in gold_words(sentence)]
    counts = tagged_words(texts)
    irregular = list(english.listed_words())
    hints = [*irregular, *english.silent_e_words(counts)], list(english.mistagged(irregular, words))
    for name in names:
        nlp, folder = load_pipeline(name), pretrained.folder(name)
        (parser,) = fast_parsers(nlp)
        parser.trainable = parser.trainable.without_parts(MORPHOLOGY, REPAIRS)
        last = LastParts(nlp, parser, treebank)
        last.add_repairs()
        model = learn(words, last.parses(), counts, *hints)
        parts = {**parser.trainable.parts, MORPHOLOGY: Part(*model.to_saved())}
        model_files.write_folder(model_files.read_folder(folder)._replace(parts=parts), folder)
        say(f"Wrote {folder}. Bring its model card up to date.")


def tagged_words(texts: Iterable[Path]) -> Counter[tuple[str, Tag]]:
    parser, counts = Parser.load(), Counter[tuple[str, Tag]]()
    for batch in minibatch(
        (line for path in texts for line in read_lines(path)), PARAGRAPHS_A_CALL
    ):
        table = parser.parse(batch).to_arrow()
        forms, upos, xpos = (
            table[name].combine_chunks().flatten().to_pylist() for name in ("words", "upos", "xpos")
        )
        counts.update(zip(forms, zip(upos, xpos, strict=True), strict=True))
    return Counter(
        {
            (form, tag): count
            for (form, tag), count in counts.items()
            if tag[0] in INFLECTED and form.isalpha()
        }
    )
