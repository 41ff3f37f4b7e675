"""What a megabyte of awkward text costs `Parser.parse`, against a megabyte of prose.

    python benchmarks/awkward_text.py PROSE_FILE [--model NAME]

Each text is one document, and each pass has a newly loaded parser, so no cache has seen it.
"""

import argparse
import base64
import json
import random
import time
from itertools import islice
from pathlib import Path

from spacy_fastdep import Parser
from spacy_fastdep.files.lines import read_lines

SIZE, ROUNDS, LIMIT = 1_000_000, 3, 5


def awkward_texts() -> dict[str, str]:
    chance = random.Random(0)

    def drawn(first: int, end: int, count: int = SIZE) -> str:
        return "".join(map(chr, chance.choices(range(first, end), k=count)))

    records = [
        {"id": chance.randrange(10**7), "name": drawn(97, 123, 8), "at": [chance.random(), n % 9]}
        for n in range(SIZE // 40)
    ]
    return {
        "minified JSON": json.dumps(records, separators=(",", ":")),
        "minified JSON of digits": json.dumps(
            [chance.choices(range(10), k=3) for _ in range(SIZE // 7)], separators=(",", ":")
        ),
        "base64": base64.b64encode(chance.randbytes(SIZE)).decode(),
        "base64 in lines": base64.encodebytes(chance.randbytes(SIZE)).decode(),
        "hexadecimal": chance.randbytes(SIZE).hex(),
        "emoji": drawn(0x1F600, 0x1F650),
        "flags": drawn(0x1F1E6, 0x1F200),
        "combining marks": "a" + drawn(0x300, 0x370),
        "letters with marks": "".join(f"a{drawn(0x300, 0x370, 3)}" for _ in range(SIZE // 7)),
        "blank lines": "\n" * SIZE,
        "one mark": "=" * SIZE,
        "random marks": drawn(33, 48),
        "Chinese characters": drawn(0x4E00, 0x9FFF),
    }


def seconds(model: str, text: str) -> tuple[float, int]:
    """The least CPU time of the rounds, and the number of words."""
    text, times = text.encode()[:SIZE].decode(errors="ignore"), []
    for _ in range(ROUNDS):
        parser = Parser.load(model)
        started = time.process_time()
        parsed = parser.parse([text])
        times.append(time.process_time() - started)
    return min(times), len(parsed.to_arrow()["words"][0])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("prose", type=Path)
    arguments.add_argument("--model", default="en_ewt_fast")
    args = arguments.parse_args()
    prose = "\n\n".join(islice(read_lines(args.prose), SIZE // 10))
    if len(prose) < SIZE:
        arguments.error(f"{args.prose} holds less than a megabyte")
    print("| a megabyte of | words | ms | against prose |\n|---|---|---|---|")
    ratios, baseline = [], 0.0
    for name, text in {"prose": prose, **awkward_texts()}.items():
        cost, n_words = seconds(args.model, text)
        baseline = baseline or cost
        ratios.append(cost / baseline)
        print(f"| {name} | {n_words:,} | {1000 * cost:.0f} | {ratios[-1]:.1f} |", flush=True)
    if max(ratios) > LIMIT:
        raise SystemExit(f"some text costs more than {LIMIT} times as much as prose")


if __name__ == "__main__":
    main()
