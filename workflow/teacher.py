"""Training the common teacher, from the data that configs/recipes/teacher.toml names."""

from collections.abc import Iterable
from pathlib import Path

import torch

from spacy_fastdep.files.faults import Faults
from spacy_fastdep.files.lines import read_lines
from spacy_fastdep.formats.conllu.reader import read_conllu
from spacy_fastdep.formats.conllu.sentence import Sentence
from spacy_fastdep.formats.iob2 import parse_iob2
from spacy_fastdep.recipes.overlap import bare_words, key_of
from spacy_fastdep.recipes.recipe_file import read_options
from spacy_fastdep.recipes.stages import Stages
from spacy_fastdep.recipes.teacher import bundled, learning
from spacy_fastdep.recipes.teacher.encoder import Encoder
from spacy_fastdep.treebanks.holding_out import hold_out, spread


def train_teacher(recipe: Path, output: Path, gpu_id: int) -> None:
    options = read_options(recipe)
    tested = {key_of(bare_words(one)) for path in options["test"] for one in _conllu(path)}

    def sample(sentences: Iterable[Sentence], kind: str) -> list[Sentence]:
        unseen = [one for one in sentences if key_of(bare_words(one)) not in tested]
        return spread(unseen, options[kind]["words_a_file"])

    treebanks = [sample(_conllu(path), "syntax") for path in options["treebanks"]]
    # A model that learns from a dev file is tuned on the slice that `train` holds out of it.
    treebanks += [sample(hold_out(_conllu(path))[0], "syntax") for path in options["dev"]]
    files = (parse_iob2(read_lines(Path(path)), path, Faults()) for path in options["entities"])
    named = [sentence for sentences in files for sentence in sample(sentences, "names")]

    encoder = Encoder(options["encoder"], torch.device("cpu" if gpu_id < 0 else gpu_id))
    for_syntax, for_names = (
        learning.Schedule(**options[k]["schedule"]) for k in ("syntax", "names")
    )
    stages = Stages(Path("training", "common-teacher"))
    with stages.claimed():
        syntax = stages.run(
            "syntax",
            options,
            lambda at: learning.learn_syntax(encoder, treebanks, None, for_syntax, at),
        )
        entities = stages.run(
            "entities",
            options,
            lambda at: learning.learn_entities(encoder, named, None, for_names, at),
        )
    entities["types"] = options["names"]["types"]
    bundled.write({"encoder": options["encoder"], "syntax": syntax, "entities": entities}, output)


def _conllu(path: str) -> list[Sentence]:
    return list(read_conllu(Path(path), Faults()))
