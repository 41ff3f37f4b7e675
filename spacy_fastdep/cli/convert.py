from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.vocab import Vocab

from ..errors import UserError
from ..files.lines import content_suffix
from ..files.outputs import STDOUT, output_file, refuse_inputs_as_outputs
from ..formats.conllu.entities import with_entity_comments
from ..formats.conllu.sentence import Sentence
from ..pipeline.docs.conllu import gold_docs
from ..pipeline.docs.docbin import write_docbin
from ..progress import Progress, count, reported_faults, say
from ..treebanks.constituency.convert import SCHEMES
from ..treebanks.inputs import TreebankReader, treebank_files


def run(
    sources: Iterable[Path],
    output: Path,
    scheme: str | None,
    keep_edited: bool,
    per_doc: int,
    overwrite: bool,
    skip_bad: bool,
) -> None:
    if scheme not in (None, *SCHEMES):
        raise UserError(f"unknown scheme {scheme!r}: choose {' or '.join(SCHEMES)}")
    paths = [
        path
        for source in sources
        for path in (treebank_files(source, say, output) if source.is_dir() else [source])
    ]
    refuse_inputs_as_outputs(paths, [output])
    progress = Progress("Converting")
    with reported_faults(skip_bad) as faults:
        reader = TreebankReader(faults, scheme or "ud", keep_edited)

        def sentences() -> Iterator[Sentence]:
            yield from reader.read(paths)
            if (scheme or keep_edited) and reader.n_dependency_files == len(paths):
                option = "--scheme" if scheme else "--keep-edited"
                raise UserError(f"{option} is for bracketed trees, and the input has none")

        write_treebank(progress(sentences()), output, per_doc, overwrite)
    for omission in reader.omissions.describe():
        say(f"note: {omission}")
    if scheme and reader.n_dependency_files:
        files = count(reader.n_dependency_files, "file")
        say(f"warning: --scheme applies to trees, so {files} of dependencies kept their labels")
    say(f"Converted {progress.summary()}.")


def write_treebank(
    sentences: Iterable[Sentence], path: Path, per_doc: int, overwrite: bool
) -> None:
    is_docbin = path.suffix.lower() == ".spacy"
    if not is_docbin and content_suffix(path) != ".conllu" and str(path) != STDOUT:
        raise UserError(f"cannot tell what format {path} should have: end it in .conllu or .spacy")
    with output_file(path, overwrite) as out:
        if is_docbin:
            write_docbin(gold_docs(Vocab(), with_entity_comments(sentences), per_doc), out)
        else:
            out.writelines(sentence.to_conllu().encode() for sentence in sentences)
