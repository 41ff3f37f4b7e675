"""All that a bulk job's output depends on, apart from its input."""

import codecs
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import UserError

INPUT_FORMATS = ("auto", "paragraphs", "lines", "sentences", "tokens", "jsonl", "parquet", "conllu")
OUTPUT_FORMATS = ("conllu", "jsonl", "parquet", "spacy")
COMPRESSIONS = ("gz", "bz2", "xz", "zst")


@dataclass(frozen=True)
class Recipe:
    model_fingerprint: str
    input_format: str
    encoding: str | None
    text_field: str
    id_field: str | None
    output_format: str
    compression: str | None
    shard_bytes: int
    # Our own models parse alike on any device, but a tok2vec or another component may not.
    gpu_floats: bool = False

    def __post_init__(self) -> None:
        for flag, value, choices in [
            ("--input-format", self.input_format, INPUT_FORMATS),
            ("--output-format", self.output_format, OUTPUT_FORMATS),
            ("--compress", self.compression or COMPRESSIONS[0], COMPRESSIONS),
        ]:
            if value not in choices:
                raise UserError(f"{flag} must be one of {', '.join(choices)}, not {value!r}")
        if self.compression and self.output_format in ("parquet", "spacy"):
            raise UserError(f"a .{self.output_format} file is compressed within, and needs no more")
        try:
            if self.encoding is not None:
                "".encode(codecs.lookup(self.encoding).name)
        except (LookupError, ValueError):
            raise UserError(f"--encoding {self.encoding!r} is not a known text encoding") from None

    def to_json(self) -> dict[str, Any]:
        """As the job state holds it."""
        return {name: value for name, value in asdict(self).items() if value is not False}

    @property
    def suffix(self) -> str:
        return f".{self.output_format}" + (f".{self.compression}" if self.compression else "")


@dataclass(frozen=True)
class RunOptions:
    """What changes how the work is done, and not what comes of it."""

    model: str
    threads: int
    skip_bad: bool
    gpu_id: int = -1
