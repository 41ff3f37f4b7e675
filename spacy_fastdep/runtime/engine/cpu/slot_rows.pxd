# Which table rows a word gives in a slot. There are no branches here: which slots are filled
# is as good as random to the branch predictor.
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from ....transitions cimport state as st
from . cimport layers as ly

# A word's rows lie so that every slot reads a run of them: the word, the word again until its
# label takes that place, its tag, and a runner-up.
cdef enum:
    LABEL = 1
    FIRST_TAG = 2
    ROWS_A_WORD = 4

# Kinds of word: none, and then one with no tag, one tag or two.
cdef enum:
    UNTAGGED = 1
    N_KINDS = 4


cdef struct WordRows:
    uint32_t[ROWS_A_WORD] rows  # the first of each feature's
    uint32_t kind
    uint32_t[3] padding


cdef struct SlotLayout:
    uint32_t[ROWS_A_WORD] offsets  # of this slot's row within each feature, from `first_row` on
    uint8_t[N_KINDS] counts  # of the rows that it reads
    uint32_t first_row
    int from_top  # where a stack slot's word is, in int32s from the top item
    st.Slot slot


cdef struct SlotList:
    int count
    SlotLayout[ly.MAX_PLACES] places


cdef inline void describe_word(
    const ly.Hidden* layer, const ly.Batch* batch, int32_t word, WordRows* found
) noexcept nogil:
    cdef const uint16_t* tags = batch.tag_rows + 2 * <size_t>word
    found.rows[0] = ly.first_row(layer.words, ly.features_of(batch, word)[ly.WORD])
    found.rows[LABEL] = found.rows[0]
    found.rows[FIRST_TAG] = ly.first_row(layer.tags, tags[0])
    found.rows[FIRST_TAG + 1] = ly.first_row(layer.tags, tags[1])
    found.kind = UNTAGGED + (tags[0] != 0) + (tags[1] != 0)


cdef inline void give_label(const ly.Hidden* layer, WordRows* word, int label) noexcept nogil:
    if layer.labels.offset:
        word.rows[LABEL] = ly.first_row(layer.labels, 1 + label)


cdef inline uint32_t* add_rows(
    uint32_t* rows, const WordRows* word, const SlotLayout* place
) noexcept nogil:
    # Returns the list's new end.
    cdef uint32_t[ROWS_A_WORD] found
    cdef int i
    # This may copy past the rows. What it finds there is never counted.
    memcpy(found, <const uint32_t*>word + place.first_row, sizeof(found))
    for i in range(ROWS_A_WORD):
        found[i] += place.offsets[i]
    cdef size_t count = place.counts[word.kind]
    memcpy(rows, found, sizeof(found))
    return rows + count
