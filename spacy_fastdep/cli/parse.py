from pathlib import Path

from ..bulk.outputs import check_output_file, output_file
from ..bulk.parsing import parse_file
from ..pipeline.loading import load_pipeline
from .console import Progress, reported_faults, say


def run(
    source: Path, output: Path | None, model: str, threads: int, overwrite: bool, skip_bad: bool
) -> None:
    check_output_file(output, overwrite)
    nlp = load_pipeline(model, threads)
    progress = Progress("Parsing")
    with reported_faults(skip_bad) as faults:
        sentences = parse_file(nlp, source, faults)
        with output_file(output, overwrite) as out:
            for sentence in progress(sentences):
                out.write(sentence.to_conllu().encode())
    say(f"Parsed {progress.summary()}, reading and writing included.")
