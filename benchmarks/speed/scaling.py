"""Time and memory on huge Docs, huge sentences, and an endless vocabulary. Linux only.

python -m benchmarks.speed.scaling TEST.conllu [--model M]
"""

import ctypes
import itertools
import re
import time
from pathlib import Path

import numpy
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.common import gold_and_model, read_gold, ten_sentence_texts
from spacy_fastdep.pipeline.loading import load_pipeline

REPEATS = 3
ZONES, WORDS_A_ZONE = 100, 50_000


def memory(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def measure(nlp: Language, words: list[str], size: int, unbroken: bool) -> tuple[float, float]:
    """The least nanoseconds and the most working bytes a token."""
    times, peaks = [], []
    for _ in range(REPEATS):
        doc = Doc(nlp.vocab, list(itertools.islice(itertools.cycle(words), size)))
        if unbroken:
            doc.from_array([SENT_START], numpy.array([1] + [-1] * (size - 1)).view("uint64"))
        # Give freed memory back, or reusing it would not show, and then reset the peak.
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before, started = memory("VmRSS"), time.perf_counter()
        nlp(doc)
        times.append(time.perf_counter() - started)
        peaks.append(memory("VmHWM") - before)
    return min(times) * 1e9 / size, max(peaks) / size


def memory_over_zones(nlp: Language) -> list[float]:
    sizes = []
    for zone in range(ZONES):
        with nlp.memory_zone():
            words = [f"w{zone}x{number}" for number in range(WORDS_A_ZONE)]
            docs = (Doc(nlp.vocab, words[at : at + 100]) for at in range(0, len(words), 100))
            for _ in nlp.pipe(docs):
                pass
        sizes.append(memory("VmRSS") / 1e6)
    return sizes


def main() -> None:
    gold_path, model = gold_and_model(__doc__)
    nlp = load_pipeline(model)
    words = [word for words, _ in ten_sentence_texts(read_gold(gold_path)) for word in words]
    nlp(Doc(nlp.vocab, words))

    print(f"{'':18}{'tokens':>10}{'ns a token':>12}{'bytes a token':>15}")
    for name, source, unbroken, sizes in [
        ("Doc", words, False, (100_000, 1_000_000)),
        ("sentence", words, True, (10_000, 100_000)),
        ("sentence of 'the'", ["the"], True, (10_000, 100_000)),
    ]:
        for size in sizes:
            nanoseconds, peak = measure(nlp, source, size, unbroken)
            print(f"{name:18}{size:>10,}{nanoseconds:>12.0f}{peak:>15.0f}")

    print("\nMB in use after this many distinct words, in memory zones")
    marks = range(ZONES // 5 - 1, ZONES, ZONES // 5)
    print(f"{'':12}" + "".join(f"{(mark + 1) * WORDS_A_ZONE:>11,}" for mark in marks))
    sizes = memory_over_zones(nlp)
    print(f"{'fast_dep':12}" + "".join(f"{sizes[mark]:>11.0f}" for mark in marks))


if __name__ == "__main__":
    main()
