"""The share of spaCy's English tokens that a model's own tokenizer also gives.

    python benchmarks/spacy_agreement.py TEXT_FILE... [--model en_web_fast]

It reads the last tenth of each file, which the bundled tokenizer was neither trained nor tuned on.
"""

import argparse
from pathlib import Path

from spacy_fastdep import Parser
from spacy_fastdep.files.lines import read_lines


def tokens_of(parser: Parser, texts: list[str]) -> set[tuple[int, int, str]]:
    table = parser.parse(texts).to_arrow()
    rows = zip(table["offsets"].to_pylist(), table["words"].to_pylist(), strict=True)
    return {(n, *token) for n, row in enumerate(rows) for token in zip(*row, strict=True)}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("files", type=Path, nargs="+")
    arguments.add_argument("--model", default="en_web_fast")
    args = arguments.parse_args()
    ours, spacy = Parser.load(args.model), Parser.load(args.model, tokenizer="spacy")
    n_tokens = n_shared = 0
    for path in args.files:
        lines = list(read_lines(path))
        texts = lines[len(lines) * 9 // 10 :]
        wanted = tokens_of(spacy, texts)
        shared = wanted & tokens_of(ours, texts)
        n_tokens, n_shared = n_tokens + len(wanted), n_shared + len(shared)
        print(f"{path.name:<32}{len(wanted):>10,}{len(shared) / max(len(wanted), 1):>10.3%}")
    print(f"{'all':<32}{n_tokens:>10,}{n_shared / max(n_tokens, 1):>10.3%}")


if __name__ == "__main__":
    main()
