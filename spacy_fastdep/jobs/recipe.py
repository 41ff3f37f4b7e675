"""All that a bulk job's output depends on, apart from its input."""

import codecs
from dataclasses import asdict, dataclass
from typing import Any

from ..errors import UserError
from ..files.compression import COMPRESSIONS
from ..formats.arrow import LAYOUTS
from ..formats.field_choice import FieldChoice
from ..formats.table_quotes import QUOTINGS
from ..pretrained import AUTO
from ..runtime.annotator import TOKENIZERS

_WITHOUT_FIELDS = ("paragraphs", "lines", "sentences", "tokens", "conllu")
INPUT_FORMATS = ("auto", *_WITHOUT_FIELDS, "jsonl", "csv", "tsv", "parquet")
OUTPUT_FORMATS = ("conllu", "jsonl", "parquet", "spacy")


@dataclass(frozen=True)
class JobRecipe:
    model_fingerprint: str
    bundled_model: str | None
    output_version: int
    input_format: str
    encoding: str | None
    text_field: str
    id_field: str | None
    output_format: str
    compression: str | None
    shard_bytes: int
    # Our own models parse alike on any device, but a tok2vec or another component may not.
    gpu_floats: bool = False
    keep_fields: tuple[str, ...] = ()
    tokenizer: str = "model"
    fill: bool = False
    beam: int | None = None
    layout: str = "documents"
    quoting: str = "auto"
    spacy_version: str | None = None  # if spaCy does any of the work
    lang_field: str | None = None
    probabilities: bool = False

    def __post_init__(self) -> None:
        for flag, value, choices in [
            ("--input-format", self.input_format, INPUT_FORMATS),
            ("--tokenizer", self.tokenizer, TOKENIZERS),
            ("--output-format", self.output_format, OUTPUT_FORMATS),
            ("--quoting", self.quoting, QUOTINGS),
            ("--layout", self.layout, LAYOUTS),
            ("--compress", self.compression or COMPRESSIONS[0], COMPRESSIONS),
        ]:
            if value not in choices:
                raise UserError(f"{flag} must be one of {', '.join(choices)}, not {value!r}")
        if self.input_format in _WITHOUT_FIELDS and (named := self.field_choice.named()):
            raise UserError(f"--input-format {self.input_format} has no fields for {named[0][0]}")
        if len({name.strip().casefold() for name in self.keep_fields}) < len(self.keep_fields):
            raise UserError("--keep-field names two fields that differ only in letter case")
        if self.compression and self.output_format in ("parquet", "spacy"):
            raise UserError(f"a .{self.output_format} file is compressed within, and needs no more")
        try:
            if self.encoding is not None:
                "".encode(codecs.lookup(self.encoding).name)
        except (LookupError, ValueError):
            raise UserError(f"--encoding {self.encoding!r} is not a known text encoding") from None

    def to_json(self) -> dict[str, Any]:
        """As the job state holds it."""
        values = asdict(self) | {"keep_fields": list(self.keep_fields) or False}
        values["layout"] = self.layout != "documents" and self.layout
        values["quoting"] = self.quoting != "auto" and self.quoting
        values["spacy_version"] = self.spacy_version or False
        values["lang_field"] = self.lang_field or False
        values["beam"] = self.beam or False
        values["tokenizer"] = self.tokenizer != "model" and self.tokenizer
        return {name: value for name, value in values.items() if value is not False}

    @property
    def field_choice(self) -> FieldChoice:
        return FieldChoice(self.text_field, self.id_field, self.keep_fields, self.lang_field)

    @property
    def chooses_models(self) -> bool:
        return self.bundled_model == AUTO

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
