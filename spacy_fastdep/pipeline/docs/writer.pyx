"""Annotations into Docs, in linear time whatever the shape of the tree."""
from libc.stdint cimport int8_t, int32_t, uint64_t
from libcpp.vector cimport vector
from murmurhash.mrmr cimport hash64
from preshed.maps cimport MapStruct, map_get
from spacy.attrs cimport ENT_TYPE, LEMMA, MORPH, POS, TAG, attr_id_t
from spacy.parts_of_speech cimport univ_pos_t
from spacy.structs cimport TokenC
from spacy.tokens.doc cimport Doc
from spacy.vocab cimport Vocab

from ...runtime.text.compiler cimport fd_prefetch

from spacy.attrs import IDS as ATTRIBUTE_IDS
from spacy.parts_of_speech import IDS as POS_IDS
from spacy.strings import get_string_id

from ...annotations import COLUMNS, PackedStrings

ROOT = "ROOT"
# What spaCy's own pipelines give to whitespace.
SPACE_VALUES = {"deprels": "dep", "upos": "SPACE", "xpos": "_SP"}
# Set in the `cfg` of a Vocab in whose Docs a tag may be only a copy of the UPOS.
COPIES_UPOS = "fast_dep_copies_upos"

cdef enum:
    AHEAD = 16

# A token's ent_iob.
cdef enum:
    INSIDE = 1
    OUTSIDE = 2
    BEGINS = 3


cdef class Values:
    """A column's strings as spaCy's keys. Whitespace's comes last."""

    cdef readonly object source
    cdef list strings
    cdef attr_id_t attribute
    cdef bint is_packed, is_blank
    cdef vector[uint64_t] keys
    cdef vector[int] places  # for entities

    def __init__(self, str name, values):
        self.source, self.attribute = values, ATTRIBUTE_IDS[COLUMNS[name].spacy]
        self.is_packed = isinstance(values, PackedStrings)
        if self.is_packed:
            self.keys.resize(len(values) + 1)
            return
        has_values = name == "deprels" or any(values)
        self.is_blank = not has_values
        self.strings = [*values, SPACE_VALUES.get(name, "") if has_values else ""]
        if self.attribute == MORPH and has_values:
            # To spaCy, having no features differs from not having been given any.
            self.strings = [one or "_" for one in self.strings]
        if self.attribute == ENT_TYPE:
            self.places = [{"B": BEGINS, "I": INSIDE}.get(one[:1], OUTSIDE) for one in self.strings]
            self.strings = [one[2:] for one in self.strings]
        key = POS_IDS.__getitem__ if self.attribute == POS else get_string_id
        self.keys = [int(key(string)) for string in self.strings]

    cdef int add_to(self, Vocab vocab) except -1:
        cdef size_t i
        if self.is_packed:
            return self._add_packed(vocab)
        for i in range(self.keys.size()):
            if self.attribute == MORPH:
                if self.keys[i] and vocab.morphology.tags.get(self.keys[i]) == NULL:
                    self.keys[i] = vocab.morphology.add(self.strings[i])
            # Small keys are spaCy's built-in symbols, which every StringStore knows.
            elif self.keys[i] >> 16 and vocab.strings._map.get(self.keys[i]) == NULL:
                vocab.strings.add(self.strings[i], allow_transient=False)
        return 0

    cdef int _add_packed(self, Vocab vocab) except -1:
        # These are as many as a text's words, so a memory zone may free them.
        cdef bytes data = self.source.data
        cdef const char* text = data
        cdef const int32_t[::1] offsets = self.source.offsets
        cdef MapStruct* known = vocab.strings._map.c_map
        cdef Py_ssize_t i, count = offsets.shape[0] - 1
        for i in range(count):
            self.keys[i] = hash64(<char*>text + offsets[i], offsets[i + 1] - offsets[i], 1)
        for i in range(count):
            if i + AHEAD < count:
                fd_prefetch(&known.cells[self.keys[i + AHEAD] & (known.length - 1)])
            if map_get(known, self.keys[i]) == NULL:
                self.keys[i] = vocab.strings.add(text[offsets[i]:offsets[i + 1]].decode())
        return 0


cdef struct Batch:
    const int32_t* positions
    const int8_t* starts
    const int32_t* heads
    const int32_t* relations
    const uint64_t* deps
    uint64_t root_dep, space_dep


cdef class DocWriter:
    cdef dict known
    cdef bint arcs_cross
    cdef uint64_t root_dep

    def __init__(self, bint arcs_cross):
        self.known, self.arcs_cross, self.root_dep = {}, arcs_cross, get_string_id(ROOT)

    def write(self, list docs not None, parsed, dict overwrites not None):
        """Writes the trees, and the columns named in `overwrites`, which says of each whether it
        replaces what a token has. Entities never do."""
        cdef const int32_t[::1] positions = parsed.positions, heads = parsed.heads
        cdef const int8_t[::1] starts = parsed.starts
        cdef vector[int32_t] bounds = parsed.bounds, waiting
        cdef Doc doc
        cdef Py_ssize_t i, n_words = bounds.back()
        cdef int32_t word
        cdef bint fits = len(docs) + 1 == bounds.size()
        fits &= heads.shape[0] == starts.shape[0] == positions.shape[0] == n_words
        for i in range(len(docs) if fits else 0):
            doc = <Doc?>docs[i]
            for word in range(bounds[i], bounds[i + 1]):
                fits &= bounds[i] <= heads[word] < bounds[i + 1]
                fits &= 0 <= positions[word] < doc.length
        if not fits:
            raise ValueError("these predictions were made for other Docs")

        cdef vector[const int32_t*] codes
        cdef vector[int] replaces = [True, *overwrites.values()]
        cdef list columns = []
        cdef bint copies_upos = False
        for name in ["deprels", *overwrites]:
            codes.push_back(_checked_codes(parsed.columns[name], n_words))
            columns.append(self._values(name, parsed.columns[name].values))
            copies_upos |= name == "xpos" and (<Values>columns[len(columns) - 1]).is_blank
        cdef bint renews_copies = copies_upos and overwrites["xpos"]
        cdef Values values = columns[0]
        cdef Batch batch = Batch(
            NULL, NULL, NULL, codes[0], values.keys.data(), self.root_dep, values.keys.back()
        )
        if n_words:
            batch.positions, batch.starts, batch.heads = &positions[0], &starts[0], &heads[0]
        cdef Vocab vocab = None
        cdef size_t column
        for i in range(len(docs)):
            doc = docs[i]
            if doc.vocab is not vocab:
                vocab = doc.vocab
                if vocab.strings._map.get(self.root_dep) == NULL:
                    vocab.strings.add(ROOT, allow_transient=False)
                for values in columns:
                    values.add_to(vocab)
                if copies_upos:
                    vocab.cfg[COPIES_UPOS] = True
            if renews_copies:
                _clear_copied_tags(doc.c, doc.length)
            _write_arcs(doc.c, doc.length, &batch, bounds[i], bounds[i + 1])
            for column in range(1, codes.size()):
                values = columns[column]
                if values.attribute == ENT_TYPE:
                    _write_entities(
                        doc.c, doc.length, batch.positions, bounds[i], bounds[i + 1], values,
                        codes[column],
                    )
                else:
                    _write_column(
                        doc.c, doc.length, batch.positions, bounds[i], bounds[i + 1], values,
                        codes[column], replaces[column],
                    )
            if copies_upos:
                _copy_upos(doc.c, doc.length)
            if self.arcs_cross:
                waiting.resize(doc.length)
                _write_edges(doc.c, doc.length, waiting.data())
            else:
                _write_projective_edges(doc.c, doc.length)

    cdef Values _values(self, str name, strings):
        cdef Values values = self.known.get(name)
        if values is None or values.source is not strings:
            values = Values(name, strings)
            if not values.is_packed:
                self.known[name] = values
        return values


cdef const int32_t* _checked_codes(column, Py_ssize_t n_words) except? NULL:
    cdef const int32_t[::1] codes = column.codes
    cdef unsigned n_values = len(column.values)
    cdef bint fits = codes.shape[0] == n_words
    cdef Py_ssize_t word
    for word in range(codes.shape[0]):
        fits &= <unsigned>codes[word] < n_values
    if not fits:
        raise ValueError("a column does not fit the words")
    return &codes[0] if n_words else NULL


cdef void _write_arcs(
    TokenC* tokens, int length, const Batch* found, int32_t word, int32_t end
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
                    tokens[space].dep = found.space_dep
            tokens[i].head = found.positions[found.heads[word]] - i
            tokens[i].dep = found.deps[found.relations[word]] if tokens[i].head else found.root_dep
            last_word = i
            word += 1
        else:
            tokens[i].head = max(last_word, sentence_start) - i
            tokens[i].dep = found.space_dep if tokens[i].head else found.root_dep


cdef void _write_column(
    TokenC* tokens,
    int length,
    const int32_t* positions,
    int32_t word,
    int32_t end,
    Values values,
    const int32_t* codes,
    bint overwrite,
) noexcept:
    cdef attr_id_t attribute = values.attribute
    cdef int i, code, space_code = values.keys.size() - 1
    cdef uint64_t key
    for i in range(length):
        code = space_code
        if word < end and positions[word] == i:
            code = codes[word]
            word += 1
        key = values.keys[code]
        if code == space_code and attribute == LEMMA and values.is_packed:
            key = tokens[i].lex.orth
        if key:
            _set(&tokens[i], attribute, key, overwrite)


cdef inline void _set(TokenC* token, attr_id_t attribute, uint64_t key, bint overwrite) noexcept:
    # Not `Token.set_struct_attr`: a module that cimports Token loads only on some spaCy releases.
    cdef uint64_t* field = &token.tag
    if attribute == POS:
        if overwrite or not token.pos:
            token.pos = <univ_pos_t>key
        return
    if attribute != TAG:
        field = &token.lemma if attribute == LEMMA else &token.morph
    if overwrite or not field[0]:
        field[0] = key


cdef void _copy_upos(TokenC* tokens, int length) noexcept:
    # As spaCy's pipelines do where the treebank has no XPOS. A UPOS is its own string's key.
    cdef int i
    for i in range(length):
        tokens[i].tag = tokens[i].tag or <uint64_t>tokens[i].pos


cdef void _clear_copied_tags(TokenC* tokens, int length) noexcept:
    cdef int i
    for i in range(length):
        if tokens[i].tag == <uint64_t>tokens[i].pos:
            tokens[i].tag = 0


cdef void _write_entities(
    TokenC* tokens,
    int length,
    const int32_t* positions,
    int32_t word,
    int32_t end,
    Values values,
    const int32_t* codes,
) noexcept:
    # A span is left out if it touches an entity that is there, or a token that is blocked.
    cdef int i, first, last, code
    cdef bint is_free
    for i in range(length):
        tokens[i].ent_iob = tokens[i].ent_iob or <int>OUTSIDE
    while word < end:
        code, first = codes[word], positions[word]
        word += 1
        if values.places[code] == OUTSIDE:
            continue
        while word < end and values.places[codes[word]] == INSIDE:
            word += 1
        last, is_free = positions[word - 1], True
        for i in range(first, last + 1):
            is_free &= tokens[i].ent_iob == OUTSIDE
        for i in range(first, last + 1 if is_free else first):
            tokens[i].ent_iob = BEGINS if i == first else INSIDE
            tokens[i].ent_type = values.keys[code]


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
