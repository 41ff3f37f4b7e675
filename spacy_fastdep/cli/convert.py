from collections.abc import Iterable
from pathlib import Path

from spacy.vocab import Vocab

from ..bulk.outputs import STDOUT, output_file
from ..errors import UserError
from ..treebanks.conllu_reader import read_conllu
from ..treebanks.docbin import write_docbin
from ..treebanks.docs import gold_docs
from ..treebanks.lines import content_suffix
from ..treebanks.sentence import Sentence
from .console import Progress, reported_faults, say


def run(sources: list[Path], output: Path, per_doc: int, overwrite: bool, skip_bad: bool) -> None:
    progress = Progress("Converting")
    with reported_faults(skip_bad) as faults:
        sentences = (sentence for path in sources for sentence in read_conllu(path, faults))
        write_treebank(progress(sentences), output, per_doc, overwrite)
    say(f"Converted {progress.summary()}.")


def write_treebank(
    sentences: Iterable[Sentence], path: Path, per_doc: int, overwrite: bool
) -> None:
    is_docbin = path.suffix.lower() == ".spacy"
    if not is_docbin and content_suffix(path) != ".conllu" and str(path) != STDOUT:
        raise UserError(f"cannot tell what format {path} should have: end it in .conllu or .spacy")
    with output_file(path, overwrite) as out:
        if is_docbin:
            write_docbin(gold_docs(Vocab(), sentences, per_doc), out)
        else:
            out.writelines(sentence.to_conllu().encode() for sentence in sentences)
