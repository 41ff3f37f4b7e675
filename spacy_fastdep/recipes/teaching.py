"""The stages that turn plain text into model-labelled sentences."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from spacy.language import Language

from ..model import parameters
from ..progress import Meter, count, say
from ..runtime.annotator import CoreAnnotator
from ..runtime.core import ParserCore
from ..runtime.text.tokenizer.model import Tokenizer
from ..storage.folders import fingerprint
from ..storage.settings import WindowSettings
from ..training.weights import choose_inventory
from ..treebanks.holding_out import spread
from . import configs, pipeline_teacher, sentences
from .common_teacher import CommonTeacher, with_entities
from .data_split import DataSplit
from .labelling import Labelling, labelling_recipe
from .passages import estimated_words
from .recipe import Recipe
from .sources import Sources
from .stages import Stages, digest
from .words import digest_of_tokenizer

# Sentences or passages that show which labels a source gives.
PROBE_SIZE = 50


class Teacher(NamedTuple):
    label: Callable[[Sequence[str]], Any]
    record: dict[str, Any]  # what tells its labels from another's


def pipeline(recipe: Recipe, nlp: Language, passages: Sequence[str], data: DataSplit) -> Teacher:
    if recipe.int8:
        pipeline_teacher.quantize(nlp, passages)
    name, label = str(recipe.teacher), partial(pipeline_teacher.label, nlp)
    data.check_scheme((one for own in label(passages[:PROBE_SIZE]) for one in own), name)
    return Teacher(label, labelling_recipe(name, fingerprint(name), recipe.int8, recipe.beam))


def common(
    recipe: Recipe, sources: Sources, tokenizer: Tokenizer, data: DataSplit, stages: Stages
) -> Teacher:
    named = with_entities([*sources.gold, *(one for own in sources.entities for one in own)])
    limit = recipe.max_teacher_words
    trees = spread(sources.gold, limit) if limit else sources.gold
    teacher = CommonTeacher(stages, trees, named, recipe.int8, recipe.gpu_id)
    gold = DataSplit([], rules=data.rules)
    for own in sources.treebanks:
        gold.add_gold(own)
    for own in sources.tokenized:
        gold.add_gold(sentence.unannotated() for sentence in own)
    gold.hold_out()

    @cache
    def draft() -> CoreAnnotator:
        counts = gold.corpus.counts()
        inventory = choose_inventory(counts, None, False, None)
        steps = configs.scaled_steps(configs.read_config("fast"), gold.corpus.n_words)
        train = partial(sentences.train_first, inventory, gold, steps)
        segmenter = sentences.lone_segmenter(WindowSettings(), inventory)
        parameters.load(segmenter.model, stages.run("first segmenter", gold.digest.digest(), train))
        return CoreAnnotator(ParserCore(segmenter.to_saved()), tokenizer, 1)

    def label(passages: Sequence[str]) -> Any:
        return teacher.label(draft(), data.rules, passages)

    key = digest(teacher.fingerprint, gold.digest.digest(), digest_of_tokenizer(tokenizer))
    return Teacher(label, labelling_recipe("", key, recipe.int8))


def label(recipe: Recipe, teacher: Teacher, job: Labelling, passages: list[str]) -> None:
    limit = recipe.word_limit
    state = job.resume(teacher.record, passages, limit, recipe.overwrite)
    if state.n_words:
        say(f"{job.path} has {count(state.n_words, 'word')} from an earlier run.")
    if state.n_words < limit and state.n_passages < len(passages):
        # Whatever the teacher has yet to learn would spoil the estimate of the time left.
        teacher.label(passages[:1])
    # For the bar alone. A tokenizer finds about a tenth more words than spaces do.
    n_words = sum(map(estimated_words, passages))
    with Meter("Labelling", "words", min(limit, round(1.1 * n_words)), state.n_words) as meter:
        job.run(teacher.label, passages, state, limit, meter.add)
    say(f"The teacher's parses are in {job.path}")
