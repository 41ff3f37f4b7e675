from collections.abc import Collection
from typing import final

import numpy

from ..annotations import Utf8
from ..transitions.faults import RepairTable
from .engine.arrays import Outputs
from .engine.beam import Beam
from .engine.cpu.decoder import Decoder
from .morphology.analyzer import Analyzer
from .part import Part
from .text.lexicon import Lexicon, Types
from .text.tokenizer.splitter import Splitter
from .text.words import Words

@final
class Block:
    def __init__(
        self, data: Utf8, start: int, ends: numpy.ndarray, splitter: Splitter, finds_sentences: bool
    ) -> None: ...

@final
class Stages:
    def __init__(
        self,
        decoder: Decoder,
        lowering: tuple[numpy.ndarray, numpy.ndarray] | None,
        repairs: RepairTable | None,
        analyzer: Analyzer | None,
        skips_starts: bool,
    ) -> None: ...
    def parse_block(
        self, block: Block, lexicon: Lexicon, beam: Beam, names: Collection[str]
    ) -> Part: ...
    def read_block(self, block: Block, lexicon: Lexicon) -> tuple[Part, Words, Types]: ...
    def with_fewer_open_starts(self, words: Words, types: Types) -> Words: ...
    def finish(
        self, outputs: Outputs, types: Types | None, names: Collection[str], begin: int, stop: int
    ) -> Part: ...
