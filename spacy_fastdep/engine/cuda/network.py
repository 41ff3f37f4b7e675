"""Launches the kernels, on the current stream. Only a tok2vec's vectors make the host wait."""

from functools import cache
from typing import Any, NamedTuple

import cupy
import numpy

from ..arrays import Parses, Words
from ..fixed_point import ByteLayer
from ..tables import Tables, encoded_values
from .records import Records, record
from .sources import OPTIONS, source

# As in warp.cuh and parse.cu.
_LANES, _ROW_LIST_BYTES, _ITEM_SIZE = 32, 128 * 8, 7


@cache
def _module(name: str) -> Any:
    return cupy.RawModule(code=source(name), options=OPTIONS)


def _launch(file: str, kernel: str, n_blocks: int, shared_bytes: int, *arguments: Any) -> None:
    function = _module(file).get_function(kernel)
    # CuPy 13 doesn't pass None as a null pointer.
    values = tuple(numpy.uint64(0) if value is None else value for value in arguments)
    function((n_blocks,), (_LANES,), values, shared_mem=_ROW_LIST_BYTES + shared_bytes)


def _sentence_blocks(n_words: int) -> int:
    return -(-n_words // _LANES)


class _Window(NamedTuple):
    layer: numpy.ndarray
    output: numpy.ndarray
    shared_bytes: int


class DeviceNetwork:
    def __init__(self, tables: Tables, max_length: int) -> None:
        self.tables, self.records = tables, (records := Records())
        self.segmenter, self.tagger = (
            _Window(records.hidden(rows), records.output(scorer), 2 * rows.width) if rows else None
            for rows, scorer in [(tables.segmenter, tables.starts), (tables.tagger, tables.tags)]
        )
        self.parser = records.parser(tables, max_length)
        # A short for each unit, or two floats.
        self.parser_bytes = tables.parser.width * (2 if tables.head.steps is None else 8)
        encoder = tables.encoder
        self.projection: Any = None
        if encoder and encoder.rows and isinstance(encoder.projection, ByteLayer):
            self.spellings = records.hidden(encoder.rows)
            self.lstm = [list(map(records.byte_layer, layer)) for layer in encoder.layers]
            self.projection = records.byte_layer(encoder.projection)
        elif encoder:
            self.projection = list(map(records.upload, encoder.projection))
        # Other streams will read all this.
        cupy.cuda.get_current_stream().synchronize()

    def parse(self, words: Words, with_probabilities: bool) -> Parses:
        """From host arrays, whose first word starts a sentence, to device arrays."""
        length = len(words.starts)
        features, flags, starts = map(cupy.asarray, words[:3])
        tag_rows = cupy.zeros((length, 2), "uint16")
        if words.tags is not None:
            tag_rows[:, 0] = cupy.asarray(words.tags)
        parses = Parses(
            starts,
            cupy.zeros(length, "uint16"),
            cupy.zeros(length, "int32"),
            cupy.zeros(length, "uint16"),
            cupy.ones(length, "float32") if with_probabilities else None,
        )
        batch = record(length, features, flags, starts, tag_rows, *parses[1:])

        assert self.segmenter
        *layers, shared_bytes = self.segmenter
        _launch("window", "decide_starts", length, shared_bytes, *layers, batch)
        if self.tagger:
            *layers, shared_bytes = self.tagger
            margin = numpy.int64(self.tables.runner_up_margin)
            _launch("window", "decide_tags", length, shared_bytes, *layers, margin, batch)
        rows = None
        if encoder := self.tables.encoder:
            rows = self._recur(batch, length) if encoder.layers else self._project(words.vectors)
            if encoder.n_tags:
                scores = rows[:, encoder.first_tag : encoder.first_tag + encoder.n_tags]
                parses = parses._replace(tags=scores.argmax(axis=1).astype("uint16"))
        encoded = record(rows, 0 if rows is None else rows.shape[1])
        items = cupy.empty((length, _ITEM_SIZE), "int32")
        arguments = self.parser, batch, encoded, items
        _launch("parse", "parse", _sentence_blocks(length), self.parser_bytes, *arguments)
        return parses

    def _recur(self, batch: numpy.ndarray, length: int) -> Any:
        encoder = self.tables.encoder
        assert encoder
        n_states, n_columns = encoder.projection.weights.shape
        # For each cell, a float and four shorts.
        shared_bytes, states = 12 * n_states // 2, None
        for directions in self.lstm:
            below, states = states, cupy.empty((length, n_states), "int8")
            for direction, layer in enumerate(directions):
                arguments = layer, numpy.int32(direction), self.spellings, batch, below, states
                _launch("bilstm", "recur", _sentence_blocks(length), shared_bytes, *arguments)
        rows = cupy.empty((length, n_columns), "int16")
        _launch(
            "bilstm", "project", length, 0, self.projection, numpy.int32(n_states), states, rows
        )
        return rows

    def _project(self, vectors: Any) -> Any:
        values = encoded_values(cupy, cupy.asarray(vectors), *self.projection)
        return values.astype("int16", order="C")
