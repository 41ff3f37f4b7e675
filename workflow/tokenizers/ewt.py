"""The tokenizer of the EWT models."""

from collections.abc import Sequence
from pathlib import Path

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import FORM, Sentence
from spacy_fastdep.runtime.text.tokenizer.model import Tokenizer
from spacy_fastdep.training.tokenizer.learning import learn_from_treebanks

from . import english

# Every third GUM document, starting with the first, is kept for testing.
GUM_TEST_STEP = 3


def gum_training_set(folder: Path) -> list[Sentence]:
    paths = [path for n, path in enumerate(sorted(folder.glob("*.conllu"))) if n % GUM_TEST_STEP]
    return [sentence for path in paths for sentence in read_conllu(path, Faults())]


def ewt_tokenizer(*treebanks: Sequence[Sentence]) -> Tokenizer:
    forms = {row[FORM] for sentence in treebanks[0] for row in sentence.words}
    words = sorted(form for form in forms if form.isalpha() and form.islower() and len(form) > 2)
    phrases = list(english.phrases(words))
    return learn_from_treebanks(*treebanks, abbreviations=english.ABBREVIATIONS, phrases=phrases)
