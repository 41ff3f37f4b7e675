"""Chooses the instruction set, and parses `Words` with it."""

import os
from functools import partial

import numpy

from ....errors import UserError
from ....threads import share
from ...text.words import Words
from ..arrays import Outputs, blank_outputs
from ..beam import Beam
from ..tables import Tables, project_vectors
from .bilstm import BiLSTM
from .decoder import Decoder, Job
from .instruction_sets import supported_kernels
from .network import Encoder, Network
from .scan import Scan

KERNELS = ("scalar", "avx2", "avx512", "avx512vnni", "neon")
# Words that one of several threads takes at a time: about a millisecond, so that they end together.
SHARED_RUN = 1024


def choose_kernel() -> str:
    supported = supported_kernels()
    wanted = os.environ.get("FASTDEP_ISA") or supported[0]
    if wanted not in KERNELS:
        raise UserError(f"FASTDEP_ISA={wanted} is unknown: use one of {', '.join(KERNELS)}")
    if wanted not in supported:
        raise UserError(
            f"FASTDEP_ISA={wanted} is not supported on this CPU, which runs {', '.join(supported)}"
        )
    return wanted


class CpuEngine:
    def __init__(self, tables: Tables, kernel: str | None = None) -> None:
        self.tables, self.kernel = tables, kernel or choose_kernel()
        network = Network(tables, self.kernel)
        encoder: Encoder | None = None
        if tables.scan:
            encoder = Scan(network, tables.scan)
        elif tables.encoder and tables.encoder.kind == "bilstm":
            encoder = BiLSTM(network, tables.encoder)
        self.decoder = Decoder(network, encoder)

    def parse(
        self,
        words: Words,
        n_threads: int = 1,
        with_probabilities: bool = False,
        beam: int = 1,
        with_entities: bool = False,
    ) -> Outputs:
        if not (length := len(words.starts)):
            return blank_outputs(numpy, words.starts, with_probabilities, with_entities)
        job = Job(self.decoder, words, with_probabilities, with_entities)
        parse = partial(job.parse, beam=self.beam(beam), encode=partial(self._project, words))
        # Segmenting is so quick that short runs would mostly wait for the GIL.
        for stage, size in (job.segment, 8 * SHARED_RUN), (parse, self.run_length(n_threads)):
            share([partial(stage, at, at + size) for at in range(0, length, size)], n_threads)
        return job.outputs

    def beam(self, width: int) -> Beam:
        return Beam.of(self.tables.head, width)

    def run_length(self, n_threads: int) -> int:
        return SHARED_RUN if n_threads > 1 else self.decoder.run_length

    def _project(self, words: Words, first: int, end: int) -> numpy.ndarray:
        assert self.tables.encoder
        return project_vectors(self.tables.encoder, words.vectors[first:end])
