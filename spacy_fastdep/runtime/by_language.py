"""An annotator that gives each document to the model of its language."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy

from ..annotations import COLUMNS, Annotations, Column, Document, Texts
from .annotator import MAX_LENGTH, Annotator
from .merging import merged


class ByLanguage:
    """Each model is opened when it is first needed. Threads may share it."""

    max_length = MAX_LENGTH

    def __init__(self, open_model: Callable[[str], Annotator], n_threads: int) -> None:
        self.n_threads, self._open = n_threads, open_model
        self._opened: dict[str, Annotator] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple:
        return ByLanguage, (self._open, self.n_threads)

    def of(self, lang: str) -> Annotator:
        with self._lock:
            if lang not in self._opened:
                self._opened[lang] = self._open(lang)
            return self._opened[lang]

    def parse_text(
        self, documents: Sequence[Document], layout: str, langs: Sequence[str]
    ) -> Annotations:
        def chosen(numbers: list[int] | None) -> Sequence[Document]:
            if numbers is None:
                return documents
            if isinstance(documents, Texts):
                return documents.take(numpy.array(numbers))
            return [documents[number] for number in numbers]

        def parse(lang: str, numbers: list[int] | None) -> Annotations:
            return self.of(lang).parse_text(chosen(numbers), layout)

        return self.gathered(langs, parse, documents if isinstance(documents, Texts) else None)

    def gathered(
        self,
        langs: Sequence[str],
        parse: Callable[[str, list[int] | None], Annotations],
        texts: Texts | None = None,
    ) -> Annotations:
        """`parse` is given a language, and the numbers of its documents or else None for all."""
        if len(distinct := set(langs)) <= 1:
            lang = distinct.pop() if distinct else "en"
            parsed = with_all_columns(parse(lang, None))
            parsed.langs = Column(numpy.zeros(len(langs), "int32"), (lang,))
            return parsed
        groups = defaultdict(list)
        for number, lang in enumerate(langs):
            groups[lang].append(number)
        parts = [with_all_columns(parse(lang, numbers)) for lang, numbers in groups.items()]
        parsed = merged(parts, list(groups.values()), texts)
        parsed.langs = Column.of(langs)
        return parsed


def with_all_columns(parsed: Annotations) -> Annotations:
    """So that the output has one schema, whichever models are chosen."""
    blank = Column(numpy.zeros(parsed.n_words, "int32"), ("",))
    parsed.columns = {name: parsed.columns.get(name, blank) for name in COLUMNS}
    return parsed
