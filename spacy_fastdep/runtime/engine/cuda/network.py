"""Launches the kernels, on the current stream. Only a tok2vec's vectors make the host wait."""

from functools import cache
from typing import Any, NamedTuple

import cupy
import numpy

from ...text.words import Words
from ..arrays import Outputs, blank_outputs
from ..fixed_point import ByteLayer
from ..tables import EncoderTables, ScanTables, Tables, encoded_values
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


class _BiLSTM:
    def __init__(self, records: Records, encoder: EncoderTables) -> None:
        assert encoder.rows and isinstance(encoder.projection, ByteLayer)
        self.spellings = records.hidden(encoder.rows)
        self.layers = [list(map(records.byte_layer, layer)) for layer in encoder.layers]
        self.projection = records.byte_layer(encoder.projection)
        self.n_states, self.n_columns = encoder.projection.weights.shape

    def encode(self, words: Words, batch: numpy.ndarray) -> Any:
        # For each cell, a float and four shorts.
        length, shared_bytes, states = len(words.starts), 12 * self.n_states // 2, None
        for directions in self.layers:
            below, states = states, cupy.empty((length, self.n_states), "int8")
            for direction, layer in enumerate(directions):
                arguments = layer, numpy.int32(direction), self.spellings, batch, below, states
                _launch("bilstm", "recur", _sentence_blocks(length), shared_bytes, *arguments)
        rows, n_states = cupy.empty((length, self.n_columns), "int16"), numpy.int32(self.n_states)
        _launch("bilstm", "project", length, 0, self.projection, n_states, states, rows)
        return rows


class _Scan:
    def __init__(self, records: Records, scan: ScanTables) -> None:
        self.gates, self.n_states = records.hidden(scan.gates), len(scan.projection.weights)
        layers = records.byte_layer(scan.projection), records.output(scan.feedback)
        gains = map(records.upload, (scan.tagger_gains, scan.slot_gains))
        self.scan, self.shape = record(*layers, *gains, self.n_states), scan.slot_gains.shape

    def tag(self, length: int, tagger: _Window, shared: tuple) -> Any:
        """Gives the encoded rows too. `shared` are the arguments of every tagger, to the batch."""
        batch = shared[-1]
        states, (n_slots, width) = cupy.empty((length, self.n_states), "int8"), self.shape
        for direction in range(2):
            # For each unit, three shorts.
            arguments = self.gates, numpy.int32(direction), batch, states
            _launch("scan", "recur", _sentence_blocks(length), 3 * self.n_states, *arguments)
        rows = cupy.empty((length, n_slots * width), "int16")
        given = *shared, self.scan, states, rows
        _launch("scan", "decide_tags", length, tagger.shared_bytes + 2 * width, *given)
        return rows


class _Tok2Vec:
    def __init__(self, records: Records, encoder: EncoderTables) -> None:
        self.projection = list(map(records.upload, encoder.projection))

    def encode(self, words: Words, batch: numpy.ndarray) -> Any:
        values = encoded_values(cupy, cupy.asarray(words.vectors), *self.projection)
        return values.astype("int16", order="C")


_ENCODERS: dict[str, type] = {"bilstm": _BiLSTM, "tok2vec": _Tok2Vec}


class DeviceNetwork:
    def __init__(self, tables: Tables, max_length: int) -> None:
        self.tables, self.records = tables, (records := Records())
        self.segmenter, self.tagger = (
            _Window(records.hidden(rows), records.output(scorer), 2 * rows.width) if rows else None
            for rows, scorer in [(tables.segmenter, tables.starts), (tables.tagger, tables.tags)]
        )
        self.entities = records.output(tables.entities)
        self.parser = records.parser(tables, max_length)
        # A short for each unit, or two floats.
        self.parser_bytes = tables.parser.width * (2 if tables.head.steps is None else 8)
        if tables.encoder:
            self.encode = _ENCODERS[tables.encoder.kind](records, tables.encoder).encode
        self.scan = tables.scan and _Scan(records, tables.scan)
        # Other streams will read all this.
        cupy.cuda.get_current_stream().synchronize()

    def parse(self, words: Words, with_probabilities: bool, with_entities: bool) -> Outputs:
        """From host arrays, whose first word starts a sentence, to device arrays."""
        length = len(words.starts)
        features, flags = cupy.asarray(words.features), cupy.asarray(words.flags)
        tag_rows = cupy.zeros((length, 2), "uint16")
        if words.tags is not None:
            tag_rows[:, 0] = cupy.asarray(words.tags)
        outputs = blank_outputs(cupy, words.starts, with_probabilities, with_entities)
        filled = map(outputs.get, ("tags", "heads", "labels", "probabilities", "entities"))
        batch = record(length, features, flags, outputs["starts"], tag_rows, *filled)

        assert self.segmenter
        *layers, shared_bytes = self.segmenter
        _launch("window", "decide_starts", length, shared_bytes, *layers, batch)
        rows, margin = None, numpy.int64(self.tables.runner_up_margin)
        if self.tagger:
            *layers, shared_bytes = self.tagger
            given = *layers, self.entities, margin, batch
            if self.scan:
                rows = self.scan.tag(length, self.tagger, given)
            else:
                _launch("window", "decide_tags", length, shared_bytes, *given)
        if encoder := self.tables.encoder:
            rows = self.encode(words, batch)
            # In place, because `batch` points at these arrays.
            for name, classes in encoder.best_classes(rows, outputs).items():
                outputs[name][:] = classes
        encoded = record(rows, 0 if rows is None else rows.shape[1])
        items = cupy.empty((length, _ITEM_SIZE), "int32")
        arguments = self.parser, batch, encoded, items
        _launch("parse", "parse", _sentence_blocks(length), self.parser_bytes, *arguments)
        return outputs
