"""Docs from the places of tokens in UTF-8, with no Python object for a word that is not new."""
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libcpp.vector cimport vector
from murmurhash.mrmr cimport hash64
from preshed.maps cimport MapStruct, PreshMap, map_get
from spacy.structs cimport LexemeC
from spacy.tokens.doc cimport Doc
from spacy.vocab cimport Vocab

from ...runtime.text.compiler cimport fd_prefetch
from .lexemes cimport LexemeMaker

from spacy.strings import get_string_id

cdef enum:
    # Tokens that are looked up together, so that their cache misses overlap.
    RUN = 64
    # In a `NormTable`, for tokens that only start a listed run. A higher value is a run's place.
    PARTIAL = 1
    N_SIGNS = 1 << 13


cdef struct Piece:
    int32_t start, size
    bint has_space, is_inside_token


cdef inline uint64_t _extended(uint64_t key, uint64_t orth) noexcept:
    return key * 0x9E3779B97F4A7C15ULL + orth


cdef class NormTable:
    """The norms of some runs of tokens that have no space between them. A norm may be None."""

    cdef PreshMap places
    cdef list norms
    # Rules out most first tokens, and is small enough to stay in the cache.
    cdef uint8_t[N_SIGNS] signs

    def __init__(self, dict norms not None):
        self.places, self.norms = PreshMap(8 * len(norms)), [None] * (PARTIAL + 1)
        cdef uint64_t key
        for tokens, own in norms.items():
            if len(tokens) != len(own):
                raise ValueError("the norms do not fit the tokens")
            self.signs[<uint64_t>get_string_id(tokens[0]) % N_SIGNS] = True
            key = 0
            for token in tokens:
                key = _extended(key, get_string_id(token))
                self.places[key] = self.places[key] or PARTIAL
            self.places[key] = len(self.norms)
            self.norms.append(list(own))

    cdef int apply(self, Doc doc) except -1:
        cdef int first = 0, last, end
        cdef size_t place, longest
        cdef uint64_t key
        while first < doc.length:
            if not self.signs[doc.c[first].lex.orth % N_SIGNS]:
                first += 1
                continue
            key, longest, end = 0, 0, first + 1
            for last in range(first, doc.length):
                key = _extended(key, doc.c[last].lex.orth)
                place = <size_t>map_get(self.places.c_map, key)
                if place > PARTIAL:
                    longest, end = place, last + 1
                if not place or doc.c[last].spacy:
                    break
            if longest:
                for last in range(first, end):
                    if norm := self.norms[longest][last - first]:
                        doc.c[last].norm = doc.vocab.strings.add(norm)
            first = end
        return 0


cdef class DocBuilder:
    cdef LexemeMaker lexemes

    def __init__(self, Vocab vocab not None):
        self.lexemes = LexemeMaker(vocab)

    def build(
        self,
        const uint8_t[::1] data not None,
        int32_t start,
        int32_t end,
        const int32_t[:, ::1] spans not None,
        const uint8_t[::1] token_starts not None,
        int32_t[::1] positions=None,
        NormTable norms=None,
    ):
        """The Doc of data[start:end], with whitespace tokens where spaCy's tokenizer has them.

        Words with the same span share a token. `positions` is given each word's token. The later
        words of a multiword token, such as "n't", are marked as starting no sentence.
        """
        cdef Py_ssize_t word, n_words = spans.shape[0]
        if not 0 <= start <= end <= len(data) or spans.shape[1] != 2:
            raise ValueError("the text does not lie in the data")
        if len(token_starts) != n_words or (positions is not None and len(positions) != n_words):
            raise ValueError("the arrays do not fit the words")
        cdef const char* text = <const char*>&data[0]
        cdef vector[Piece] pieces
        cdef int32_t done = start, first, stop
        cdef bint has_space
        pieces.reserve(n_words + 8)
        for word in range(n_words):
            first, stop = spans[word, 0], spans[word, 1]
            if not word or first != spans[word - 1, 0]:
                if not done <= first < stop <= end:
                    raise ValueError("the words do not lie in order in the text")
                if first > done:
                    pieces.push_back(Piece(done, first - done, False, False))
                has_space = stop < end and text[stop] == b" "
                pieces.push_back(Piece(first, stop - first, has_space, not token_starts[word]))
                done = stop + has_space
            if positions is not None:
                positions[word] = pieces.size() - 1
        if done < end:
            pieces.push_back(Piece(done, end - done, False, False))

        cdef Doc doc = Doc(self.lexemes.vocab)
        cdef Py_ssize_t run, n_tokens = pieces.size()
        if n_tokens > doc.max_length:
            doc._realloc(n_tokens)
        self.lexemes.follow_getters()
        for run in range(0, n_tokens, RUN):
            self._add(doc, text, &pieces[run], min(n_tokens - run, <Py_ssize_t>RUN))
        if norms is not None:
            norms.apply(doc)
        return doc

    cdef int _add(self, Doc doc, const char* text, const Piece* pieces, int count) except -1:
        cdef MapStruct* known = doc.vocab._by_orth.c_map
        cdef uint64_t keys[RUN]
        cdef const LexemeC* found[RUN]
        cdef int i
        for i in range(count):
            keys[i] = hash64(<char*>text + pieces[i].start, pieces[i].size, 1)
            fd_prefetch(&known.cells[keys[i] & (known.length - 1)])
        for i in range(count):
            found[i] = <const LexemeC*>map_get(known, keys[i])
            if found[i] == NULL:
                found[i] = self.lexemes.get(text + pieces[i].start, pieces[i].size, keys[i])
            fd_prefetch(&found[i].length)
        for i in range(count):
            doc.push_back(found[i], pieces[i].has_space)
            if pieces[i].is_inside_token and doc.length > 1:
                doc.c[doc.length - 1].sent_start = -1
        return 0
