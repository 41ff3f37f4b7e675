"""Chooses the instruction set, and spreads a batch over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy

from ...errors import UserError
from ...text.words import Words
from ..arrays import Outputs, blank_outputs
from ..beam import Beam
from ..tables import EncoderTables, Tables, project_vectors
from .beam_search import search
from .bilstm import BiLSTM
from .instruction_sets import supported_kernels
from .job import Job
from .network import Network
from .scan import Scan

KERNELS = ("scalar", "avx2", "avx512", "avx512vnni", "neon")
# Words that a thread takes at a time: about a millisecond, so that threads end together.
CHUNK = 1024
# One thread takes more, so that each stage's tables stay in the cache for longer.
LONE_CHUNK = 8 * CHUNK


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


class _Tok2Vec:
    def __init__(self, network: Network, encoder: EncoderTables) -> None:
        self.encoder = encoder

    def encode(self, job: Job, first: int, end: int) -> numpy.ndarray:
        return project_vectors(self.encoder, job.words.vectors[first:end])


_ENCODERS: dict[str, type] = {"bilstm": BiLSTM, "tok2vec": _Tok2Vec}


class CpuEngine:
    def __init__(self, tables: Tables, kernel: str | None = None) -> None:
        self.kernel = kernel or choose_kernel()
        self.network = Network(tables, self.kernel)
        self.encoder = encoder = tables.encoder
        if encoder:
            self._encode = _ENCODERS[encoder.kind](self.network, encoder).encode
        self.scan = tables.scan and Scan(self.network, tables.scan)
        self.lone_chunk = CHUNK if encoder or self.scan else LONE_CHUNK
        self._beam_of = partial(Beam.of, tables.head)

    def parse(
        self,
        words: Words,
        n_threads: int = 1,
        with_probabilities: bool = False,
        beam: int = 1,
        with_entities: bool = False,
    ) -> Outputs:
        length = len(words.starts)
        if not length:
            return blank_outputs(numpy, words.starts, with_probabilities, with_entities)
        job = Job(self.network, words, with_probabilities, with_entities)

        def tag_and_parse(begin: int, stop: int) -> None:
            first, end = job.sentences(begin, stop)
            if first < end:
                self.finish(job, first, end, beam)

        n_helpers = min(n_threads, length // CHUNK) - 1
        if n_helpers < 1:
            for stage in (job.segment, tag_and_parse):
                for begin in range(0, length, self.lone_chunk):
                    stage(begin, begin + self.lone_chunk)
            return job.outputs
        # No thread outlives the batch, so the process can fork at any other time.
        with ThreadPoolExecutor(n_helpers) as pool:
            try:
                # Segmenting is so quick that small chunks would mostly wait for the GIL.
                _share(pool, n_helpers, job, job.segment, length, 4 * CHUNK)
                _share(pool, n_helpers, job, tag_and_parse, length, CHUNK)
            finally:
                job.cancelled = True
        return job.outputs

    def finish(self, job: Job, first: int, end: int, beam: int = 1) -> None:
        """Tags and parses a run of whole sentences."""
        rows = self.encode(job, first, end)
        if beam == 1:
            job.parse(first, end, rows)
        else:
            search(job, first, end, rows, self._beam_of(beam))

    def encode(self, job: Job, first: int, end: int) -> numpy.ndarray | None:
        """Sets the tags, and gives the rows that the parser reads if it has an encoder."""
        if self.scan:
            return self.scan.encode(job, first, end)
        job.tag(first, end)
        if self.encoder is None:
            return None
        rows = self._encode(job, first, end)
        for name, classes in self.encoder.best_classes(rows, job.outputs).items():
            job.outputs[name][first:end] = classes
        return rows


def _share(
    pool: ThreadPoolExecutor,
    n_helpers: int,
    job: Job,
    stage: Callable[[int, int], None],
    length: int,
    chunk: int,
) -> None:
    begins = iter(range(0, length, chunk))

    def work() -> None:
        for begin in begins:
            if job.cancelled:
                return
            stage(begin, begin + chunk)

    helpers = [pool.submit(work) for _ in range(n_helpers)]
    work()
    for helper in helpers:
        helper.result()
