"""A teacher's parses, written as CoNLL-U by a job that can be stopped and taken up again."""

import hashlib
import os
import shutil
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import UserError
from ..files.locations import Location
from ..files.locks import claimed
from ..files.outputs import write_errors
from ..formats.conllu.sentence import Sentence
from ..jobs.ledger import Ledger, OutputPart, Receipt, json_object, refuse_newer
from ..jobs.releases import choices_changed, from_format_1, release_of

# The most that an interruption loses, and enough to find passages of like length for a batch.
PASSAGES_A_CHUNK = 400
# Gives each passage's sentences.
Label = Callable[[Sequence[str]], list[list[Sentence]]]


class LabellingState(NamedTuple):
    text: str = hashlib.sha256().hexdigest()  # a fingerprint of the passages labelled so far
    n_passages: int = 0
    n_words: int = 0
    n_bytes: int = 0


def labelling_recipe(
    teacher: str, fingerprint: str, int8: bool, beam: int | None = None
) -> dict[str, Any]:
    recipe = {"model_fingerprint": fingerprint, "int8": int8, **release_of(teacher)}
    return recipe | ({"beam": beam} if beam else {})


class Labelling:
    """The work so far is either the finished file or, if there is none, a run of parts."""

    def __init__(self, path: Path) -> None:
        self.path, self.file = path, Location.of(path).resolved()
        self.ledger = Ledger.beside(self.file)
        self.entry = self.ledger.entry(self.file.name)
        self.recipe: Mapping[str, Any] = {}

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as stack:
            with write_errors(self.path):
                stack.enter_context(self.ledger.claimed(self.path))
                self._migrate_format_1()
            try:
                yield
            finally:
                if not self.ledger.job.exists():
                    self.ledger.state.remove_folder()

    def bytes_done(self) -> int:
        return progress.n_bytes if (progress := self._progress()) else 0

    def resume(
        self, recipe: Mapping[str, Any], passages: Sequence[str], max_words: int, overwrite: bool
    ) -> LabellingState:
        """How far an earlier run got. With `overwrite`, work that can't be used is set aside."""
        self.recipe, progress = self.ledger.read()[0], self._progress()
        if not self.file.size() and not self._parts():
            return self._start(recipe)
        if progress is None:
            cause = f"has no readable record in {self.ledger.state.name}"
        elif choices_changed(self.recipe, recipe):
            cause = "was labelled by another teacher, or at another precision"
        elif progress.text != _digest(passages[: progress.n_passages]).hexdigest():
            cause = "was labelled from other text, or beside other --silver files"
        elif self.file.size() not in (None, progress.n_bytes):
            cause = "has changed since it was labelled"
        elif self.recipe["model_fingerprint"] == recipe["model_fingerprint"]:
            return progress
        else:
            cause = f"was labelled by an earlier release's {recipe['bundled_model']}"
            if not overwrite and _is_enough(progress, passages, max_words):
                warnings.warn(f"{self.path} {cause}, and is kept", stacklevel=2)
                return progress
            # Two releases may split words differently, so their work isn't mixed.
            overwrite = True
        if not overwrite:
            raise UserError(
                f"{self.path} {cause}: pass --overwrite to set it aside and label afresh. "
                "What is set aside can be given as --silver"
            )
        warnings.warn(f"{self.path} {cause}, so it is now {self._set_aside().name}", stacklevel=2)
        return self._start(recipe)

    def run(
        self,
        label: Label,
        passages: Sequence[str],
        progress: LabellingState,
        max_words: int,
        on_chunk: Callable[[int], None],
    ) -> None:
        """Label until the passages run out, or the words reach `max_words`."""
        if self.file.size():
            if _is_enough(progress, passages, max_words):
                return
            with write_errors(self.path):
                self._adopt(self.file, progress)
        digest = _digest(passages[: progress.n_passages])
        while not _is_enough(progress, passages, max_words):
            start = progress.n_passages
            chunk = passages[start : start + PASSAGES_A_CHUNK]
            parsed = _written(label(chunk), start)
            data, n_words = "".join(text for text, _ in parsed).encode(), sum(n for _, n in parsed)
            digest.update(_joined(chunk))
            totals = start + len(chunk), progress.n_words + n_words, progress.n_bytes + len(data)
            progress = LabellingState(digest.hexdigest(), *totals)
            with write_errors(self.path):
                self._part(start).write(data, progress._asdict())
            on_chunk(n_words)
        receipt = Receipt(dict(self.recipe), progress._asdict(), {})
        with write_errors(self.path):
            self.entry.publish({self.file.name: self._join}, receipt)
        self.ledger.parts.remove_folder()

    def _start(self, recipe: Mapping[str, Any]) -> LabellingState:
        with write_errors(self.path):
            self.file.remove()  # it is empty, if it is there
            self.ledger.parts.remove_folder()
            self.entry.note.remove()
            self.ledger.begin(recipe)
        self.recipe = recipe
        return LabellingState()

    def _part(self, first_passage: int) -> OutputPart:
        return OutputPart(self.entry.parts_folder / f"{first_passage:09}")

    def _parts(self) -> list[tuple[OutputPart, LabellingState]]:
        """The unbroken run of them from the first passage on."""
        found, start = [], 0
        while (after := _checked(self._part(start).finished())) and after.n_passages > start:
            found.append((self._part(start), after))
            start = after.n_passages
        return found

    def _progress(self) -> LabellingState | None:
        if self.file.size():
            return _checked(receipt.inputs) if (receipt := self.entry.finished()) else None
        return parts[-1][1] if (parts := self._parts()) else None

    def _join(self, out: IO[bytes]) -> None:
        for part, _ in self._parts():
            with part.location.open() as stream:
                shutil.copyfileobj(stream, out)

    def _adopt(self, file: Location, progress: LabellingState) -> None:
        """Make labelled text the first part of a longer run."""
        self.ledger.parts.remove_folder()
        self._part(0).finish(progress.n_bytes, progress._asdict())
        file.move_to(self._part(0).location)

    def _set_aside(self) -> Location:
        names = (self.path.with_suffix(f".{number}.conllu") for number in count(1))
        aside = Location.of(next(name for name in names if not os.path.lexists(name)))
        with write_errors(aside):
            if self.file.size():
                os.rename(self.file.path, aside.path)
            else:
                with aside.written() as out:
                    self._join(out)
        return aside

    def _migrate_format_1(self) -> None:
        """That format kept NAME.json beside the file, and unfinished text in NAME.part."""
        note, draft, lock = (Location.of(f"{self.path}.{end}") for end in ("json", "part", "lock"))
        saved = json_object(note.read())
        if "teacher" in saved:
            refuse_newer(note, saved.get("format_version"))
        if "teacher" not in saved or not (progress := _checked(saved)):
            return
        with claimed(lock, self.path):
            fingerprint, _, precision = str(saved["teacher"]).partition(" ")
            recipe = from_format_1({"model_fingerprint": fingerprint, "int8": bool(precision)})
            self.ledger.begin(recipe)
            if self.file.size():
                self.entry.finish(Receipt(recipe, saved, {self.file.name: progress.n_bytes}))
            elif (size := draft.size()) is not None and size >= progress.n_bytes:
                os.truncate(draft.path, progress.n_bytes)
                self._adopt(draft, progress)
            note.remove()
        lock.remove()


def _checked(note: object) -> LabellingState | None:
    if not isinstance(note, dict) or not set(LabellingState._fields) <= set(note):
        return None
    found = LabellingState(*(note[name] for name in LabellingState._fields))
    return found if all(type(number) is int and number >= 0 for number in found[1:]) else None


def _is_enough(progress: LabellingState, passages: Sequence[str], max_words: int) -> bool:
    return progress.n_passages >= len(passages) or progress.n_words >= max_words


def _joined(passages: Sequence[str]) -> bytes:
    return "".join(f"{passage}\n" for passage in passages).encode()


def _digest(passages: Sequence[str]) -> "hashlib._Hash":
    return hashlib.sha256(_joined(passages))


def _written(passages: list[list[Sentence]], n_before: int) -> list[tuple[str, int]]:
    """Each passage's CoNLL-U, and its number of words."""
    parsed = []
    for passage, sentences in enumerate(passages, n_before + 1):
        for number, sentence in enumerate(sentences, 1):
            sentence.comments[:0] = [
                *(["# newpar"] if number == 1 else []),
                f"# sent_id = model-labelled-{passage}-{number}",
                f"# text = {sentence.text().rstrip()}",
            ]
        text = "".join(sentence.to_conllu() for sentence in sentences)
        parsed.append((text, sum(len(sentence.rows) for sentence in sentences)))
    return parsed
