"""Parses into Docs, in linear time whatever the shape of the tree."""
from libc.stdint cimport int8_t, int32_t, uint16_t, uint64_t
from libcpp.vector cimport vector
from spacy.parts_of_speech cimport SPACE, univ_pos_t
from spacy.structs cimport TokenC
from spacy.tokens.doc cimport Doc
from spacy.vocab cimport Vocab

from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id

ROOT = "ROOT"
# What spaCy's own pipelines give to whitespace.
SPACE_DEP, SPACE_TAG = "dep", "_SP"


cdef struct Predictions:
    const int32_t* positions
    const int8_t* starts
    const uint16_t* tags
    const int32_t* heads
    const uint16_t* labels


cdef class DocWriter:
    cdef list strings
    cdef vector[uint64_t] string_ids, deps, upos, xpos
    cdef uint64_t space_dep, space_upos, space_xpos
    cdef bint arcs_cross

    def __init__(self, relations, tags, bint arcs_cross):
        """`relations` has one string for each label class, and `tags` (UPOS, XPOS) pairs."""
        self.arcs_cross = arcs_cross
        self.strings = sorted({ROOT, SPACE_DEP, SPACE_TAG, *relations, *[x for _, x in tags if x]})
        self.string_ids = [get_string_id(string) for string in self.strings]
        self.deps = [get_string_id(relation) for relation in [ROOT, *relations]]
        self.upos = [int(POS_IDS[upos]) for upos, _ in tags]
        self.xpos = [get_string_id(xpos) for _, xpos in tags]
        self.space_dep = get_string_id(SPACE_DEP)
        self.space_upos = SPACE if any([upos for upos, _ in tags]) else 0
        self.space_xpos = get_string_id(SPACE_TAG) if any([xpos for _, xpos in tags]) else 0

    cpdef add_strings(self, Vocab vocab):
        cdef size_t i
        for i in range(self.string_ids.size()):
            # Small ids are spaCy's built-in symbols, which every StringStore knows.
            if self.string_ids[i] >> 16 and vocab.strings._map.get(self.string_ids[i]) == NULL:
                vocab.strings.add(self.strings[i], allow_transient=False)

    def write(self, list docs not None, read, parses, bint set_tags, bint overwrite_tags):
        cdef const int32_t[::1] positions = read.positions, heads = parses.heads
        cdef const int8_t[::1] starts = parses.starts
        cdef const uint16_t[::1] tags = parses.tags, labels = parses.labels
        cdef vector[int32_t] bounds = read.bounds, waiting
        cdef Doc doc
        cdef Vocab vocab = None
        cdef Py_ssize_t i
        cdef int32_t word
        cdef Py_ssize_t n_words = bounds.back()
        cdef bint fits = len(docs) + 1 == len(read.bounds) and n_words == positions.shape[0]
        fits &= heads.shape[0] == starts.shape[0] == tags.shape[0] == labels.shape[0] == n_words
        for i in range(len(docs) if fits else 0):
            doc = <Doc?>docs[i]
            for word in range(bounds[i], bounds[i + 1]):
                fits &= bounds[i] <= heads[word] < bounds[i + 1]
                fits &= 0 <= positions[word] < doc.length
                fits &= labels[word] < self.deps.size() and tags[word] < self.upos.size()
        if not fits:
            raise ValueError("these predictions were made for other Docs or by another model")

        cdef Predictions predictions = Predictions(NULL, NULL, NULL, NULL, NULL)
        if n_words:
            predictions = Predictions(&positions[0], &starts[0], &tags[0], &heads[0], &labels[0])
        for i in range(len(docs)):
            doc = docs[i]
            if doc.vocab is not vocab:
                vocab = doc.vocab
                self.add_strings(vocab)
            self._write_arcs(doc.c, doc.length, &predictions, bounds[i], bounds[i + 1])
            if set_tags:
                self._write_tags(
                    doc.c, doc.length, &predictions, bounds[i], bounds[i + 1], overwrite_tags
                )
            if self.arcs_cross:
                waiting.resize(doc.length)
                _write_edges(doc.c, doc.length, waiting.data())
            else:
                _write_projective_edges(doc.c, doc.length)

    cdef void _write_arcs(
        self, TokenC* tokens, int length, const Predictions* found, int32_t word, int32_t end
    ) noexcept:
        cdef int i, space, sentence_start = 0, last_word = -1
        cdef bint is_word
        for i in range(length):
            tokens[i].l_kids = tokens[i].r_kids = 0
            tokens[i].l_edge = tokens[i].r_edge = i
            is_word = word < end and found.positions[word] == i
            if tokens[i].sent_start == 0:
                # Whitespace that opens a sentence leaves no second start for its first word.
                if i == 0 or (is_word and last_word >= 0 and found.starts[word] == 1):
                    tokens[i].sent_start = 1
                else:
                    tokens[i].sent_start = -1
            if tokens[i].sent_start == 1:
                sentence_start, last_word = i, -1
            if is_word:
                if last_word < 0:
                    for space in range(sentence_start, i):
                        tokens[space].head = i - space
                        tokens[space].dep = self.space_dep
                tokens[i].head = found.positions[found.heads[word]] - i
                tokens[i].dep = self.deps[found.labels[word]]
                last_word = i
                word += 1
            else:
                tokens[i].head = max(last_word, sentence_start) - i
                tokens[i].dep = self.space_dep if tokens[i].head else self.deps[0]

    cdef void _write_tags(
        self,
        TokenC* tokens,
        int length,
        const Predictions* found,
        int32_t word,
        int32_t end,
        bint overwrite,
    ) noexcept:
        cdef uint64_t upos, xpos
        cdef int i
        for i in range(length):
            upos, xpos = self.space_upos, self.space_xpos
            if word < end and found.positions[word] == i:
                upos, xpos = self.upos[found.tags[word]], self.xpos[found.tags[word]]
                word += 1
            if upos and (overwrite or not tokens[i].pos):
                tokens[i].pos = <univ_pos_t>upos
            if xpos and (overwrite or not tokens[i].tag):
                tokens[i].tag = xpos


cdef void _write_projective_edges(TokenC* tokens, int length) noexcept:
    # A left edge comes through left children, which are all met before their head.
    cdef int i
    cdef TokenC* head
    for i in range(length):
        head = &tokens[i + tokens[i].head]
        head.l_kids += tokens[i].head > 0
        head.l_edge = min(head.l_edge, tokens[i].l_edge)
    for i in range(length - 1, -1, -1):
        head = &tokens[i + tokens[i].head]
        head.r_kids += tokens[i].head < 0
        head.r_edge = max(head.r_edge, tokens[i].r_edge)


cdef void _write_edges(TokenC* tokens, int length, int32_t* waiting) noexcept:
    # A word passes its edges up to its head once all of its own children have.
    cdef int i, child, head
    for i in range(length):
        waiting[i] = 0
    for i in range(length):
        head = i + tokens[i].head
        tokens[head].l_kids += head > i
        tokens[head].r_kids += head < i
        waiting[head] += head != i
    for i in range(length):
        child = i
        while waiting[child] == 0 and tokens[child].head != 0:
            head = child + tokens[child].head
            tokens[head].l_edge = min(tokens[head].l_edge, tokens[child].l_edge)
            tokens[head].r_edge = max(tokens[head].r_edge, tokens[child].r_edge)
            waiting[child] = -1
            waiting[head] -= 1
            child = head
