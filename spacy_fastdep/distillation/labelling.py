"""A teacher's parses, written as CoNLL-U by a job that can be stopped and taken up again.

`docs/saved-format.md` describes the job's state.
"""

import hashlib
import json
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from spacy.language import Language

from ..errors import UserError
from ..files.locations import Location
from ..files.locks import claimed
from ..files.outputs import output_file
from ..pipeline.docs.conllu import sentences_of

FORMAT_VERSION = 1
# The most that an interruption loses, and enough to find passages of like length for a batch.
PASSAGES_A_CHUNK = 400
CHARACTERS_A_BATCH = 4000


@dataclass
class State:
    teacher: str  # a fingerprint
    text: str = ""  # a fingerprint of the passages labelled so far
    n_passages: int = 0
    n_words: int = 0
    n_bytes: int = 0
    format_version: int = FORMAT_VERSION


class Labelling:
    """While it runs, the output is `path` with ".part" added."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.draft, self.state_file, self.lock = (
            path.with_name(f"{path.name}.{suffix}") for suffix in ("part", "json", "lock")
        )

    def claimed(self) -> AbstractContextManager[None]:
        return claimed(Location.of(str(self.lock)), self.path)

    def bytes_done(self) -> int:
        state = self._read_state()
        return state.n_bytes if state else 0

    def resume(self, teacher: str, passages: Sequence[str], overwrite: bool) -> State:
        """How far an earlier run got. With `overwrite`, work that can't be used is set aside."""
        written = self.path if self.path.exists() else self.draft
        if not written.exists() or not written.stat().st_size:
            return State(teacher)
        state = self._read_state()
        if state is None:
            cause = f"has no readable {self.state_file.name} beside it"
        elif state.teacher != teacher:
            cause = "was labelled by another teacher, or at another precision"
        elif state.text != _fingerprint(passages[: state.n_passages]):
            cause = "was labelled from other text, or beside other --silver files"
        elif written.stat().st_size < state.n_bytes or (
            written == self.path and written.stat().st_size > state.n_bytes
        ):
            cause = "has changed since it was labelled"
        else:
            return state
        if not overwrite:
            raise UserError(
                f"{written} {cause}: move it away, and give it as --silver if you want it used, "
                "or pass --overwrite to label afresh"
            )
        names = (self.path.with_suffix(f".{number}.conllu") for number in count(1))
        aside = written.rename(next(name for name in names if not name.exists()))
        warnings.warn(f"{written} {cause}, so it is now {aside.name}", stacklevel=2)
        return State(teacher)

    def run(
        self,
        nlp: Language,
        passages: Sequence[str],
        state: State,
        max_words: int,
        on_chunk: Callable[[int], None],
    ) -> None:
        """Label until the passages run out, or the words reach `max_words`."""
        if self.path.exists():
            self.path.replace(self.draft)
        digest = _digest(passages[: state.n_passages])
        self._save(state, digest.hexdigest())
        with self.draft.open("ab") as out:
            out.truncate(state.n_bytes)
            while state.n_passages < len(passages) and state.n_words < max_words:
                chunk = passages[state.n_passages : state.n_passages + PASSAGES_A_CHUNK]
                parsed = _labelled(nlp, chunk, state.n_passages)
                state.n_bytes += out.write("".join(text for text, _ in parsed).encode())
                out.flush()
                os.fsync(out.fileno())
                state.n_passages += len(chunk)
                state.n_words += (n_words := sum(size for _, size in parsed))
                digest.update(_joined(chunk))
                self._save(state, digest.hexdigest())
                on_chunk(n_words)
        self.draft.replace(self.path)

    def _save(self, state: State, text: str) -> None:
        state.text = text
        with output_file(self.state_file, overwrite=True) as out:
            out.write(json.dumps(asdict(state)).encode())

    def _read_state(self) -> State | None:
        try:
            saved = json.loads(self.state_file.read_bytes())
            version = saved["format_version"]
            state = State(**saved) if version <= FORMAT_VERSION else None
        except (OSError, ValueError, TypeError, KeyError):
            return None
        if state is None:
            raise UserError(
                f"{self.state_file} has format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}: upgrade spacy-fastdep"
            )
        counts = state.n_passages, state.n_words, state.n_bytes
        return state if all(type(n) is int and n >= 0 for n in counts) else None


def _joined(passages: Sequence[str]) -> bytes:
    return "".join(f"{passage}\n" for passage in passages).encode()


def _digest(passages: Sequence[str]) -> "hashlib._Hash":
    return hashlib.sha256(_joined(passages))


def _fingerprint(passages: Sequence[str]) -> str:
    return _digest(passages).hexdigest()


def _labelled(nlp: Language, passages: Sequence[str], n_before: int) -> list[tuple[str, int]]:
    """Each passage's CoNLL-U, and its number of words."""
    parsed = [("", 0)] * len(passages)
    for batch in batches_by_length(passages):
        docs = nlp.pipe([passages[index] for index in batch], batch_size=len(batch))
        for index, doc in zip(batch, docs, strict=True):
            sentences = list(sentences_of(doc))
            for number, sentence in enumerate(sentences, 1):
                sentence.comments = ["# newpar"] * (number == 1) + [
                    f"# sent_id = model-labelled-{n_before + index + 1}-{number}",
                    f"# text = {sentence.text().rstrip()}",
                ]
            text = "".join(sentence.to_conllu() for sentence in sentences)
            parsed[index] = text, sum(len(sentence.rows) for sentence in sentences)
    return parsed


def batches_by_length(texts: Sequence[str]) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        if batch and (len(batch) + 1) * len(texts[index]) > CHARACTERS_A_BATCH:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
