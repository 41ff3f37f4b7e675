"""The strings that a tokenizer knows: words, their beginnings, endings and abbreviations."""

from collections.abc import Iterable, Sequence

import numpy

from ...runtime.text.tokenizer.codes import MAX_MATCHED, Listed
from ...runtime.text.tokenizer.native import NativeTokenizer
from .gold import Gold

MIN_COMMON = 4


class Lexicon:
    """Counts words by fold, so that each fold can be read as text that training never saw."""

    def __init__(
        self,
        native: NativeTokenizer,
        folds: Sequence[Gold],
        endings: numpy.ndarray,
        abbreviations: Iterable[str],
        unspaced: bool,
    ) -> None:
        forms = {form for fold in folds for form in fold.counts}
        keys = {form: native.prefix_keys(form) for form in forms}
        given = [native.prefix_keys(form)[-1] for form in abbreviations]
        prefixes = [key for own in keys.values() for key in own[:MAX_MATCHED] if unspaced]
        every = [*(own[-1] for own in keys.values()), *given, *prefixes, *endings]
        self.keys = numpy.unique(numpy.array(every, "uint32"))
        self.fixed = numpy.zeros(len(self.keys), "uint8")
        for own, flag in (given, Listed.ABBREVIATION), (prefixes, Listed.PREFIX):
            self.fixed[self.keys.searchsorted(own)] |= int(flag)
        self.fixed[self.keys.searchsorted(endings)] |= int(Listed.ENDING)
        self.counts = numpy.zeros((len(folds), len(self.keys)), "int32")
        for row, fold in zip(self.counts, folds, strict=True):
            columns = self.keys.searchsorted([keys[form][-1] for form in fold.counts])
            numpy.add.at(row, columns, list(fold.counts.values()))
        # A string that is mostly cut, such as "it's", is no word, though it is one now and then.
        places = {key: place for place, key in enumerate(self.keys.tolist())}
        for row, fold in zip(self.counts, () if unspaced else folds, strict=False):
            for string, count in fold.cut_strings().items():
                if (place := places.get(native.prefix_keys(string)[-1])) is not None:
                    row[place] -= count

    def arrays(self, without_fold: int | None = None) -> dict[str, numpy.ndarray]:
        counts = self.counts.sum(0) - (0 if without_fold is None else self.counts[without_fold])
        flags = self.fixed | (counts > 0) * Listed.WORD | (counts >= MIN_COMMON) * Listed.COMMON
        return {"lexicon_keys": self.keys, "lexicon": flags.astype("uint8")}
