"""Training a head, from nothing or from the bundled one."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy
import torch
from torch import Tensor

from ...formats.conllu.entities import entity_tags
from ...formats.conllu.sentence import Row, Sentence, arcs_of, features_of, tag_pairs
from ...progress import Meter
from ..batching import batches
from ..stages import Saved
from .checkpoints import restore, state_of
from .encoder import Encoder, units_of
from .heads import IGNORED, EntityHead, Head, SyntaxHead, batch_of, padded
from .precision import fastest_floats

SENTENCES_A_CHUNK = 500
# Arcs cost the square of a sentence's length.
MAX_WORDS = 200
# The share of sentences that hide their treebank, so that no treebank's vector is a fair start.
ANY_SOURCE_RATE = 0.15
WARM_UP_SHARE = 0.05


class Schedule(NamedTuple):
    n_epochs: int
    batch_words: int
    learn_rate: float


# Given some sentences' numbers, their right answers.
_Answers = Callable[[list[int]], dict[str, Tensor]]


def values_of(row: Row, tag: tuple[str, str]) -> list[str]:
    """A word's tags and features, as the names of classes."""
    named = [f"{kind}:{value}" for kind, value in zip(("UPOS", "XPOS"), tag, strict=True) if value]
    return [*named, *filter(None, features_of(row).split("|"))]


def learn_syntax(
    encoder: Encoder,
    treebanks: Sequence[Sequence[Sentence]],
    start: dict[str, Any] | None,
    schedule: Schedule,
    checkpoint: Saved,
) -> dict[str, Any]:
    """With no `start`, the head is to suit any treebank, so it learns no XPOS."""
    numbered = [(n, one) for n, own in enumerate(treebanks, 1) for one in own if _fits(one)]
    sentences = [sentence for _, sentence in numbered]
    bundles: dict[tuple[str, ...], int] = {(): 0}
    tags, heads, relations = [], [], []
    for sentence in sentences:
        pairs = [(upos, xpos if start else "") for upos, xpos in tag_pairs(sentence)]
        found = map(tuple, map(values_of, sentence.words, pairs))
        tags.append([bundles.setdefault(bundle, len(bundles)) for bundle in found])
        own_heads, own_relations = arcs_of(sentence)
        heads.append([IGNORED if head is None else head for head in own_heads])
        relations.append(own_relations)
    classes = {
        "values": sorted({value for bundle in bundles for value in bundle}) or [""],
        "relations": sorted({one for own in relations for one in own} - {"", "ROOT"}),
    }
    device, rows = encoder.device, {name: n for n, name in enumerate(classes["relations"])}
    table = torch.tensor(value_table(list(bundles), classes["values"]), device=device)

    def answers(chosen: list[int]) -> dict[str, Tensor]:
        labels = [[rows.get(one, IGNORED) for one in relations[n]] for n in chosen]
        return {
            "values": table[padded([tags[n] for n in chosen], 0, device)],
            "heads": padded([heads[n] for n in chosen], IGNORED, device),
            "relations": padded(labels, IGNORED, device),
        }

    torch.manual_seed(0)
    head = SyntaxHead(classes, encoder.width, 0 if start else len(treebanks))
    sources = [0 if start else source for source, _ in numbered]
    _fit(head, start, encoder, sentences, sources, answers, schedule, checkpoint)
    return head.to_saved() | {"bundles": list(bundles)[1:] or [()]}


def value_table(bundles: Sequence[Sequence[str]], values: Sequence[str]) -> numpy.ndarray:
    table, columns = (
        numpy.zeros((len(bundles), len(values)), bool),
        {v: n for n, v in enumerate(values)},
    )
    for row, bundle in zip(table, bundles, strict=True):
        row[[columns[value] for value in bundle]] = True
    return table


def learn_entities(
    encoder: Encoder,
    sentences: Sequence[Sentence],
    start: dict[str, Any] | None,
    schedule: Schedule,
    checkpoint: Saved,
) -> dict[str, Any]:
    sentences = list(filter(_fits, sentences))
    tags = [entity_tags(sentence) or [] for sentence in sentences]
    types = sorted({tag[2:] for own in tags for tag in own if tag})
    names = ["", *(f"{place}-{name}" for name in types for place in "BI")]

    def answers(chosen: list[int]) -> dict[str, Tensor]:
        rows = [list(map(names.index, tags[n])) for n in chosen]
        return {"entities": padded(rows, IGNORED, encoder.device)}

    torch.manual_seed(0)
    head = EntityHead({"entities": names}, encoder.width)
    _fit(head, start, encoder, sentences, [0] * len(sentences), answers, schedule, checkpoint)
    return head.to_saved() | {"types": types}


def _fits(sentence: Sentence) -> bool:
    return len(sentence.words) <= MAX_WORDS


def _fit(
    head: Head,
    start: dict[str, Any] | None,
    encoder: Encoder,
    sentences: Sequence[Sentence],
    sources: Sequence[int],
    answers: _Answers,
    schedule: Schedule,
    checkpoint: Saved,
) -> None:
    vectors, n_words = _encoded(encoder, sentences, checkpoint)
    if start:
        head.adopt(start)
    else:
        sample = torch.cat(vectors[:: 1 + len(vectors) // 2000]).float()
        head.context.deviation[:], head.context.mean[:] = torch.std_mean(sample, 0)
    head.to(encoder.device).train()
    optimizer = torch.optim.AdamW(
        head.parameters(), betas=(0.9, 0.98), weight_decay=0.05, fused=True
    )
    plan = list(_plan(list(map(sum, n_words)), schedule))
    done = 0
    if saved := checkpoint.read():
        done = saved["step"]
        restore(head, optimizer, saved)
    with Meter("Training the teacher", "steps", len(plan), done) as meter:
        for step, chosen in islice(enumerate(plan), done, None):
            torch.manual_seed(step)
            is_hidden = (torch.rand(len(chosen)) < ANY_SOURCE_RATE).tolist()
            shown = [0 if hides else sources[n] for n, hides in zip(chosen, is_hidden, strict=True)]
            batch = batch_of([vectors[n] for n in chosen], [n_words[n] for n in chosen], shown)
            with fastest_floats(encoder.device):
                loss = head.loss(batch, answers(chosen))
            (loss / schedule.batch_words).backward()
            torch.nn.utils.clip_grad_norm_(head.parameters(), 2.0)
            share = min((step + 1) / math.ceil(WARM_UP_SHARE * len(plan)), 1 - step / len(plan))
            optimizer.param_groups[0]["lr"] = share * schedule.learn_rate
            optimizer.step()
            optimizer.zero_grad()
            meter.add(1)
            if checkpoint.is_due:
                checkpoint.write({"step": step + 1, **state_of(head, optimizer)})


def _encoded(
    encoder: Encoder, sentences: Sequence[Sentence], checkpoint: Saved
) -> tuple[list[Tensor], list[list[int]]]:
    """Each sentence's vectors, which are worked out only once, and its units' numbers of words."""
    units, vectors = list(map(units_of, sentences)), list[Tensor]()
    with Meter("Encoding for the teacher", "words", sum(map(len, units))) as meter:
        for first in range(0, len(units), SENTENCES_A_CHUNK):
            chunk, file = units[first : first + SENTENCES_A_CHUNK], checkpoint.beside(str(first))
            if (found := file.read()) is None:
                file.write(found := encoder(chunk).cpu().numpy())
            vectors += torch.tensor(found, device=encoder.device).split(list(map(len, chunk)))
            meter.add(len(found))
    return vectors, [[unit.n_words for unit in own] for own in units]


def _plan(lengths: list[int], schedule: Schedule) -> Iterator[list[int]]:
    generator = numpy.random.default_rng(0)
    for _ in range(schedule.n_epochs):
        order = generator.permutation(len(lengths)).tolist()
        found = list(batches([lengths[n] for n in order], schedule.batch_words))
        yield from ([order[n] for n in found[one]] for one in generator.permutation(len(found)))
