"""Choosing among a word's candidates for features, by its neighbours and its place in the tree.

Each feature template picks a row of weights, with a column for each Feature=Value. A candidate
scores its log-probability in the lexicon, plus its own columns of those rows. Saved models depend
on the templates.
"""
cimport cython
from libc.stdint cimport INT32_MIN, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..text.compiler cimport fd_prefetch
from ..text.workspace cimport borrow
from .tables cimport count_of, first_of

import numpy

cdef enum:
    N_TEMPLATES = 23
    N_WAITING = 4
    N_COLUMNS = 32  # as in model.py

# What a child can be to its head, as in model.py.
cdef enum:
    OTHER, SUBJECT, OBJECT, AUXILIARY, MARKER, DETERMINER, MODIFIER, CONJUNCT, SEQUEL, N_ROLES


# A sentence's words count from 1 here, and word 0 stands for none.
cdef struct Word:
    uint32_t kind  # its tag and its likeliest features
    uint32_t identity
    int32_t tag, upos, relation, role, head
    int32_t[N_ROLES] children  # the last in each role


# Words whose rows have been sent for.
cdef struct Waiting:
    Py_ssize_t count
    Py_ssize_t[N_WAITING] words
    int32_t[N_WAITING][N_TEMPLATES] rows


cdef extern from "compiler.h" nogil:
    """
    static inline void add_row(int16_t *restrict sums, const int8_t *restrict row) {
        FD_KEEP_LOOP for (int i = 0; i < 32; i++) sums[i] = (int16_t)(sums[i] + row[i]);
    }

    static inline int32_t dot(const int16_t *sums, const int16_t *columns) {
        int32_t total = 0;
        FD_KEEP_LOOP for (int i = 0; i < 32; i++) total += sums[i] * columns[i];
        return total;
    }
    """
    # Over N_COLUMNS. They are in C so that they can be vectorised.
    void add_row(int16_t* sums, const int8_t* row)
    int32_t dot(const int16_t* sums, const int16_t* columns)


@cython.final
cdef class Context:
    """Row t of `tag_ids` holds the model's own ids for the network's tag t: without its case, of
    its UPOS, and with its case. Row r of `relation_ids` holds a relation's own id, and its role."""

    def __init__(self, model, tag_ids, relation_ids):
        self.tag_ids, self.relation_ids = tag_ids, relation_ids
        self.weights = model.weights
        bits = model.columns[:, None] >> numpy.arange(N_COLUMNS, dtype="uint32")
        self.columns = (bits & 1).astype("int16")
        self.classes = model.tables["features"].classes.astype("int32")
        self.scores = model.tables["features"].scores

    def feature_rows(self, const int32_t[:, ::1] readings not None, parsed):
        """For training: the rows of each word of some `Annotations` that has several candidates."""
        cdef const uint16_t[::1] tags = parsed.columns["upos"].codes.astype("uint16")
        cdef const uint16_t[::1] relations = parsed.columns["deprels"].codes.astype("uint16")
        cdef const int32_t[::1] heads = parsed.heads
        cdef const int8_t[::1] starts = parsed.starts
        if {len(readings), len(relations), len(heads), len(starts)} != {len(tags)}:
            raise ValueError("the arrays do not fit the words")
        all_rows = numpy.zeros((len(tags), N_TEMPLATES), "int32")
        cdef int32_t[:, ::1] rows = all_rows
        cdef Parse parse = Parse(len(tags), &starts[0], &tags[0], &relations[0], &heads[0])
        cdef Workspace space = borrow()
        with space:
            chosen = <int32_t*>space.take(parse.count * sizeof(int32_t))
            self.choose(chosen, <const Reading*>&readings[0, 0], &parse, &rows[0, 0], space)
        return all_rows

    cdef int choose(
        self, int32_t* chosen, const Reading* readings, const Parse* parse, int32_t* noted,
        Workspace space,
    ) except -1 nogil:
        # Each word's class. Unless `noted` is NULL, it is given the rows of its features.
        cdef Py_ssize_t first = 0, end, i
        cdef Word* words
        cdef const int8_t* weights = &self.weights[0, 0]
        cdef uint32_t mask = self.weights.shape[0] - 1
        cdef Waiting waiting
        cdef int j
        waiting.count = 0
        while first < parse.count:
            end = first + 1
            while end < parse.count and parse.starts[end] != 1:
                end += 1
            words = <Word*>space.take((end - first + 2) * sizeof(Word))
            _read(self, words, first, end, readings, parse)
            for i in range(first, end):
                chosen[i] = readings[i].likeliest
                if count_of(readings[i].candidates) > 1:
                    j = waiting.count % N_WAITING
                    if waiting.count >= N_WAITING:
                        _decide(self, &waiting, j, readings, chosen)
                    waiting.words[j], waiting.count = i, waiting.count + 1
                    _find_rows(words, i - first + 1, weights, mask, waiting.rows[j])
                    if noted:
                        memcpy(noted + i * N_TEMPLATES, waiting.rows[j], sizeof(waiting.rows[j]))
            space.n_taken -= 1
            first = end
        for j in range(min(waiting.count, <Py_ssize_t>N_WAITING)):
            _decide(self, &waiting, j, readings, chosen)
        return 0


cdef int _misfit() except -1 with gil:
    raise ValueError("the parse does not fit the model")


cdef inline int _read(
    Context model, Word* words, Py_ssize_t first, Py_ssize_t end, const Reading* readings,
    const Parse* parse,
) except -1 nogil:
    cdef Py_ssize_t i, head, tag, relation
    cdef Word* word
    memset(words, 0, (end - first + 2) * sizeof(Word))
    for i in range(first, end):
        head, tag, relation = parse.heads[i], parse.tags[i], parse.relations[i]
        if not (
            first <= head < end
            and tag < model.tag_ids.shape[0]
            and relation < model.relation_ids.shape[0]
        ):
            _misfit()
        word = &words[i - first + 1]
        word.upos, word.tag = model.tag_ids[tag, 1] + 1, model.tag_ids[tag, 2] + 1
        word.kind = <uint32_t>word.tag * 65599 + readings[i].likeliest
        word.identity = readings[i].identity
        word.relation = model.relation_ids[relation, 0] + 1
        word.role = model.relation_ids[relation, 1]
        if head != i:
            word.head = head - first + 1
            words[word.head].children[word.role] = i - first + 1
    return 0


cdef inline void _decide(
    Context model, const Waiting* waiting, int place, const Reading* readings, int32_t* chosen
) noexcept nogil:
    cdef int16_t[N_COLUMNS] sums
    cdef uint32_t candidates = readings[waiting.words[place]].candidates
    cdef uint32_t first = first_of(candidates)
    cdef int32_t i, score, best = INT32_MIN
    memset(sums, 0, sizeof(sums))
    for i in range(N_TEMPLATES):
        add_row(sums, &model.weights[waiting.rows[place][i], 0])
    # A score and its candidate in one number, so that a tie goes to the likelier.
    for i in range(count_of(candidates)):
        score = model.scores[first + i] + dot(sums, &model.columns[model.classes[first + i], 0])
        best = max(best, score * 16 + 15 - i)
    chosen[waiting.words[place]] = model.classes[first + 15 - (best & 15)]


cdef inline uint64_t _pair(uint64_t one, uint64_t other) noexcept nogil:
    return one * 0x1000003ULL * 0x1003FULL + other


cdef inline void _find_rows(
    const Word* words, int32_t at, const int8_t* weights, uint32_t mask, int32_t* rows
) noexcept nogil:
    cdef const Word* word = &words[at]
    cdef const Word* head = &words[word.head]
    # An auxiliary agrees with its head's subject, and a conjunct may share the first one's.
    cdef const Word* clause = head if word.role == AUXILIARY else word
    cdef const Word* sharer = &words[clause.head] if clause.role == CONJUNCT else clause
    cdef const Word* subject = &words[clause.children[SUBJECT] or sharer.children[SUBJECT]]
    cdef const Word* auxiliary = &words[word.children[AUXILIARY] or sharer.children[AUXILIARY]]
    cdef uint64_t relation = word.relation, frame = word.tag, lemma = word.identity >> 2
    cdef int i
    for i in range(SUBJECT, MARKER + 1):
        frame = 2 * frame + (word.children[i] > 0)
    cdef uint64_t[N_TEMPLATES] values = [
        _pair(word.tag, (word.identity & 3) * 2 + (at == 1)),
        _pair(relation, word.head > at),
        _pair(relation, frame),
        _pair(relation, lemma),
        _pair(relation, head.kind),
        _pair(relation, head.identity >> 2),
        _pair(relation, words[head.children[DETERMINER]].kind),
        _pair(relation, words[head.children[MARKER]].identity >> 2),
        _pair(subject.kind, subject.children[CONJUNCT] > 0),
        _pair(subject.identity >> 2, word.tag),
        _pair(_pair(clause.relation, words[clause.head].kind), subject.upos),
        _pair(_pair(auxiliary.identity >> 2, auxiliary.relation), word.tag),
        _pair(words[word.children[MARKER]].identity >> 2, relation),
        words[word.children[DETERMINER]].kind,
        words[word.children[MODIFIER]].kind,
        _pair(_pair(head.relation, relation), words[head.head].kind),
        _pair(relation, words[head.children[SUBJECT]].kind),
        _pair(words[word.children[SEQUEL]].relation, relation),
        words[at - 1].kind,
        words[at + 1].kind,
        words[at - 1].identity >> 2,
        words[at + 1].identity >> 2,
        _pair(lemma, _pair(head.tag, head.children[OBJECT] > 0)),
    ]
    for i in range(N_TEMPLATES):
        values[i] = _pair(values[i], word.upos * N_TEMPLATES + i)
        rows[i] = (values[i] * 0x9E3779B97F4A7C15ULL >> 40) & mask
        fd_prefetch(weights + <size_t>rows[i] * N_COLUMNS)
