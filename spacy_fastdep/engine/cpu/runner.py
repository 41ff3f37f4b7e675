"""Chooses the instruction set, and spreads a batch over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy

from ...errors import UserError
from ..arrays import Parses, Words
from ..tables import Tables, project_vectors
from .bilstm import BiLSTM
from .job import Job
from .network import Network, supported_kernels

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


class CpuEngine:
    def __init__(self, tables: Tables, kernel: str | None = None) -> None:
        self.kernel = kernel or choose_kernel()
        self.network = Network(tables, self.kernel)
        self.encoder = encoder = tables.encoder
        self.bilstm = BiLSTM(self.network, encoder) if encoder and encoder.layers else None
        self.lone_chunk = CHUNK if encoder else LONE_CHUNK

    def parse(self, words: Words, n_threads: int = 1, with_probabilities: bool = False) -> Parses:
        length = len(words.starts)
        if not length:
            dtypes = ("int8", "uint16", "int32", "uint16", "float32")
            return Parses(*(numpy.zeros(0, dtype) for dtype in dtypes))
        job = Job(self.network, words, with_probabilities)

        def tag_and_parse(begin: int, stop: int) -> None:
            first, end = job.sentences(begin, stop)
            if first < end:
                job.tag(first, end)
                job.parse(first, end, self.encode(job, first, end))

        n_helpers = min(n_threads, length // CHUNK) - 1
        if n_helpers < 1:
            for stage in (job.segment, tag_and_parse):
                for begin in range(0, length, self.lone_chunk):
                    stage(begin, begin + self.lone_chunk)
            return job.parses
        # No thread outlives the batch, so the process can fork at any other time.
        with ThreadPoolExecutor(n_helpers) as pool:
            try:
                # Segmenting is so quick that small chunks would mostly wait for the GIL.
                _share(pool, n_helpers, job, job.segment, length, 4 * CHUNK)
                _share(pool, n_helpers, job, tag_and_parse, length, CHUNK)
            finally:
                job.cancelled = True
        return job.parses

    def encode(self, job: Job, first: int, end: int) -> numpy.ndarray | None:
        """The rows that the parser reads, if it has an encoder. Sets a scaffold's tags."""
        if self.encoder is None:
            return None
        if self.bilstm is not None:
            rows = self.bilstm.encode(job, first, end)
        else:
            assert job.words.vectors is not None
            rows = project_vectors(self.encoder, job.words.vectors[first:end])
        if self.encoder.n_tags:
            scores = rows[:, self.encoder.first_tag :][:, : self.encoder.n_tags]
            job.parses.tags[first:end] = scores.argmax(axis=1)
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
