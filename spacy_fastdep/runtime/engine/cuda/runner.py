"""Decides what goes to the GPU, and feeds it in pieces whose copies overlap with its work."""

import os
import warnings
from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import cupy
import cupyx
import numpy

from ....errors import UserError
from ...text.words import N_FEATURES, Words
from ..arrays import Outputs
from ..cpu.decoder import Job
from ..cpu.runner import CpuEngine
from ..tables import Tables
from .network import DeviceNetwork

# For table models. A warp is slower than a core, so the GPU gains only on many short sentences.
MIN_WORDS, MAX_SENTENCE = 4096, 512
# Words in a piece: enough to fill the largest GPU with warps.
PIECE = 1 << 17
N_STREAMS = 3
# A piece brings this many words from each side, for the widest window.
_HALO = 4
_PROBE_WORDS = 1000


class _Piece(NamedTuple):
    """On its way back from the device."""

    stream: Any
    own: slice
    sent: slice
    # The copies read from the one and write to the other, so both must outlive them.
    on_device: Outputs
    pinned: Outputs


class GpuEngine:
    """It parses as its `cpu` engine does, and leaves it the work that suits a CPU."""

    def __init__(self, cpu: CpuEngine, gpu_id: int = 0) -> None:
        self.tables, self.cpu, self.device = cpu.tables, cpu, cupy.cuda.Device(gpu_id)
        self._network: DeviceNetwork | None = None
        self._process = os.getpid()

    def parse(
        self,
        words: Words,
        n_threads: int = 1,
        with_probabilities: bool = False,
        beam: int = 1,
        with_entities: bool = False,
    ) -> Outputs:
        if is_forked := os.getpid() != self._process:
            warnings.warn(
                "CUDA doesn't survive a fork, so this process parses on the CPU. To use the GPU, "
                'call multiprocessing.set_start_method("spawn") first.',
                stacklevel=1,
            )
        # The GPU has only the greedy search.
        if is_forked or beam > 1:
            vectors = None if words.vectors is None else cupy.asnumpy(words.vectors)
            words = words._replace(vectors=vectors)
            return self.cpu.parse(words, n_threads, with_probabilities, beam, with_entities)
        # A tok2vec's floats round differently on each device, so an encoder keeps to one.
        if len(words.starts) < (1 if self.tables.encoder else MIN_WORDS):
            return self.cpu.parse(words, n_threads, with_probabilities, 1, with_entities)
        with self.device, cupy.cuda.using_allocator(_pool().malloc):
            self._network = self._network or self._checked_network()
            return self._parse(self._network, words, with_probabilities, with_entities)

    def _checked_network(self) -> DeviceNetwork:
        if self.tables.encoder:
            return DeviceNetwork(self.tables, 2**31 - 1)
        network, probe = DeviceNetwork(self.tables, MAX_SENTENCE), _probe(self.tables)
        found = self._parse(network, probe, False, True)
        for name, expected in self.cpu.parse(probe, with_entities=True).items():
            if n_wrong := numpy.count_nonzero(found[name] != expected):
                raise UserError(
                    f"GPU {self.device.id} and the CPU differ in {n_wrong} {name} of a "
                    f"{_PROBE_WORDS}-word probe, so this GPU's parses can't be trusted. Parse on "
                    "the CPU, and please report this with the output of "
                    "`python -m spacy_fastdep info`"
                )
        return network

    def _parse(self, network: DeviceNetwork, words: Words, *extras: bool) -> Outputs:
        """`extras` say whether probabilities and entities are wanted."""
        # This checks the words against the tables, as the kernels do not.
        job = Job(self.cpu.decoder, words, *extras)
        if words.vectors is not None:
            cupy.cuda.get_current_stream().synchronize()
        waiting: deque[_Piece] = deque()
        try:
            for number, own in enumerate(_cuts(words.starts)):
                if len(waiting) == N_STREAMS:
                    _collect(waiting.popleft(), job, self.cpu)
                stream = _stream(self.device.id, number % N_STREAMS)
                waiting.append(_send(network, words, own, stream, extras))
            while waiting:
                _collect(waiting.popleft(), job, self.cpu)
        finally:
            for piece in waiting:
                piece.stream.synchronize()
        return job.outputs


@cache
def _pool() -> Any:
    """Thinc may have CuPy take memory from PyTorch, which would clear and reuse it while our
    streams were still at work."""
    return cupy.cuda.MemoryPool()


@cache
def _stream(device_id: int, number: int) -> Any:
    """Of the current device. All engines share them, because CuPy pools memory by stream."""
    return cupy.cuda.Stream(non_blocking=True)


def _cuts(starts: numpy.ndarray) -> Iterator[slice]:
    """Only a preset start is sure to part two sentences."""
    preset, begin = numpy.append(numpy.flatnonzero(starts == 1), len(starts)), 0
    while begin < len(starts):
        end = int(preset[preset.searchsorted(min(begin + PIECE, len(starts)))])
        yield slice(begin, end)
        begin = end


def _send(
    network: DeviceNetwork, words: Words, own: slice, stream: Any, extras: tuple[bool, ...]
) -> _Piece:
    sent = slice(max(own.start - _HALO, 0), own.stop + _HALO)
    piece: Any = Words._make(None if array is None else array[sent] for array in words)
    piece = piece._replace(starts=piece.starts.copy())
    piece.starts[0] = 1
    with stream:
        outputs, pinned = network.parse(piece, *extras), {}
        for name, array in outputs.items():
            pinned[name] = cupyx.empty_pinned(array.shape, array.dtype)
            array.get(out=pinned[name], blocking=False)
    return _Piece(stream, own, sent, outputs, pinned)


def _collect(piece: _Piece, job: Job, cpu: CpuEngine) -> None:
    piece.stream.synchronize()
    own, offset, heads = piece.own, piece.sent.start, job.outputs["heads"]
    for name, part in piece.pinned.items():
        job.outputs[name][own] = part[own.start - offset : own.stop - offset]
    too_long = own.start + numpy.flatnonzero(heads[own] < 0)
    heads[own] += offset
    for first in too_long.tolist():
        # The next piece's first word is a preset start, so the search ends there at the latest.
        job.parse(first, first + 1, cpu.beam(1))


def _probe(tables: Tables) -> Words:
    """Random words, a third of them unknown, with some sentence starts left to the model."""
    random, shapes = numpy.random.default_rng(0), tables.segmenter.shapes
    features = random.integers(0, shapes["affixes"][0], (_PROBE_WORDS, N_FEATURES), "int32")
    known = random.integers(0, shapes["words"][0], _PROBE_WORDS)
    features[:, 0] = known * (random.random(_PROBE_WORDS) > 1 / 3)
    n_tags = tables.parser.shapes.get("tags", (0, 0))[0] // 2
    return Words(
        features,
        random.choice(4, _PROBE_WORDS, p=[0.15, 0.8, 0.02, 0.03]).astype("uint8"),
        random.choice([-1, 0, 1], _PROBE_WORDS, p=[0.5, 0.45, 0.05]).astype("int8"),
        None if tables.tagger else random.integers(0, n_tags + 1, _PROBE_WORDS, "uint16"),
    )
