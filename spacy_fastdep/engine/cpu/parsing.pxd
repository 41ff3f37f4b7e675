# The greedy transition loop.
from libc.math cimport exp
from libc.stdint cimport int16_t, int32_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from ...transitions cimport state as st
from . cimport head as hd
from . cimport layers as ly


cdef enum:
    # The three buffer slots and the top two of the stack, which nearly every word passes through.
    PREFETCH_PLACES = 5
    # Its label, and then its own: the word, its tag and a runner-up.
    ROWS_A_WORD = 4


cdef struct Place:
    st.Slot slot
    int first_row  # of a word's: 0 to start at its label, or 1
    int own_mask  # -1 to read the word's own rows, or 0
    # Where this slot's row lies within each feature, from `first_row` on.
    uint32_t[ROWS_A_WORD] offsets


cdef struct Places:
    int count
    Place[ly.MAX_PLACES] places


cdef struct Parser:
    const ly.fd_kernels* kernels
    ly.Hidden hidden
    hd.Head head
    Places stack
    Places buffer
    # The slots that read an encoder's rows, of which each word has `encoded_stride` units.
    Places encoded
    uint32_t encoded_stride


cdef struct WordRows:
    # The first row of each feature that the word has, without gaps.
    uint32_t[ROWS_A_WORD] rows
    int16_t n_labels
    int16_t n_own


cdef struct Sentence:
    st.State state
    int32_t first
    WordRows* words  # words[ABSENT] exists, and is all zeros
    const int16_t* encoded
    bint buffer_is_summed


cdef inline Sentence start_sentence(
    const Parser* parser,
    const ly.Batch* batch,
    int32_t first,
    int32_t end,
    st.Item* items,
    WordRows* words,
    const int16_t* encoded,
) noexcept nogil:
    # `words` needs room for one more than the sentence.
    cdef Sentence sentence
    cdef WordRows* rows
    cdef const uint16_t* tags
    cdef int32_t word
    cdef int rank
    sentence.state = st.start_state(items, end - first)
    sentence.first = first
    sentence.encoded = encoded
    sentence.words = words + 1
    sentence.buffer_is_summed = False
    memset(words, 0, (end - first + 1) * sizeof(WordRows))
    for word in range(first, end):
        rows = &sentence.words[word - first]
        tags = batch.tag_rows + 2 * <size_t>word
        rows.rows[1] = ly.first_row(parser.hidden.words, ly.features_of(batch, word)[ly.WORD])
        rows.n_own = parser.hidden.words.offset != 0
        for rank in range(2):
            rows.rows[1 + rows.n_own] = ly.first_row(parser.hidden.tags, tags[rank])
            rows.n_own += tags[rank] != 0
        batch.heads[word] = word
        batch.labels[word] = 0
    return sentence


cdef inline int add_rows(
    uint32_t* rows, int n_rows, const WordRows* word, const Place* place
) noexcept nogil:
    # No branches: which slots are filled is as good as random to the branch predictor.
    cdef uint32_t[ROWS_A_WORD] found
    cdef int i
    # Past the label, the last value copied is the counts. It is never listed.
    memcpy(found, <const uint32_t*>word + place.first_row, sizeof(found))
    for i in range(ROWS_A_WORD):
        found[i] += place.offsets[i]
    memcpy(rows + n_rows, found, sizeof(found))
    # Only attached words have a label, and only child slots hold those.
    return n_rows + word.n_labels + (word.n_own & place.own_mask)


cdef inline void read_state(
    const Parser* parser, Sentence* sentence, const ly.Scratch* scratch
) noexcept nogil:
    cdef const ly.Hidden* layer = &parser.hidden
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef const Place* place
    cdef int32_t word
    cdef int i, n_rows = 0
    if not sentence.buffer_is_summed:
        for i in range(parser.buffer.count):
            place = &parser.buffer.places[i]
            word = st.buffer_slot_word(&sentence.state, &place.slot)
            n_rows = add_rows(rows, n_rows, &sentence.words[word], place)
        parser.kernels.sum_rows(
            scratch.buffer_sums, layer.table, layer.table, rows, n_rows, layer.width
        )
        sentence.buffer_is_summed = True
        n_rows = 0
    for i in range(parser.stack.count):
        place = &parser.stack.places[i]
        word = st.stack_slot_word(&sentence.state, &place.slot)
        n_rows = add_rows(rows, n_rows, &sentence.words[word], place)
    parser.kernels.sum_rows(
        scratch.units, scratch.buffer_sums, layer.table, rows, n_rows, layer.width
    )
    if sentence.encoded:
        add_encoded(parser, sentence, scratch.units)


cdef inline void add_encoded(
    const Parser* parser, const Sentence* sentence, int16_t* units
) noexcept nogil:
    cdef uint32_t[ly.MAX_PLACES] rows
    cdef const Place* place
    cdef int32_t word
    cdef int i, n_rows = 0
    for i in range(parser.encoded.count):
        place = &parser.encoded.places[i]
        word = st.slot_word(&sentence.state, &place.slot)
        rows[n_rows] = <uint32_t>word * parser.encoded_stride + place.offsets[1]
        n_rows += word != st.ABSENT
    parser.kernels.sum_rows(units, units, sentence.encoded, rows, n_rows, parser.hidden.width)


cdef inline void prefetch_word(
    const Parser* parser, const ly.Batch* batch, int32_t word
) noexcept nogil:
    cdef const ly.Hidden* layer = &parser.hidden
    if word < batch.length:
        ly.prefetch_units(
            layer.table + ly.first_row(layer.words, ly.features_of(batch, word)[ly.WORD]),
            min(layer.places, <int>PREFETCH_PLACES) * layer.width,
        )


cdef inline void step(
    const Parser* parser, const ly.Batch* batch, Sentence* sentence, const ly.Scratch* scratch
) noexcept nogil:
    cdef st.State* state = &sentence.state
    cdef const ly.Output* labels = &parser.head.labels
    cdef int32_t[2] arcs
    cdef int action = st.SHIFT
    if st.can_attach(state):
        read_state(parser, sentence, scratch)
        hd.score_arcs(&parser.head, scratch, arcs)
        if max(arcs[0], arcs[1]) > 0 or not st.can_shift(state):
            action = st.LEFT_ARC if arcs[0] >= arcs[1] else st.RIGHT_ARC
        if batch.probabilities:
            weigh_action(parser, batch, sentence, arcs, action)
    if action == st.SHIFT:
        st.shift(state)
        sentence.buffer_is_summed = False
        prefetch_word(parser, batch, sentence.first + state.next_word + st.MAX_DEPTH)
        return

    cdef int32_t dependent = st.attach(state, action)
    cdef const int32_t* scores = hd.score_labels(&parser.head, scratch, action == st.RIGHT_ARC)
    cdef int label = parser.kernels.argmax(scores, labels.n_padded)
    sentence.words[dependent].rows[0] = ly.first_row(parser.hidden.labels, 1 + label)
    sentence.words[dependent].n_labels = parser.hidden.labels.offset != 0
    batch.heads[sentence.first + dependent] = sentence.first + st.stack_word(state, 0)
    batch.labels[sentence.first + dependent] = 1 + label
    if batch.probabilities:
        batch.probabilities[sentence.first + dependent] *= softmax_at(labels, scores, label)


cdef inline void weigh_action(
    const Parser* parser,
    const ly.Batch* batch,
    const Sentence* sentence,
    const int32_t* arcs,
    int action,
) noexcept nogil:
    # Each of the top two words either takes the other as its head or turns it down.
    cdef const hd.Head* head = &parser.head
    cdef double unit = head.actions.per_logit if head.actions.n_classes else head.labels.per_logit
    cdef double left = arcs[0] / unit, right = arcs[1] / unit
    cdef bint can_shift = st.can_shift(&sentence.state)
    cdef double top = max(left, right, 0.0) if can_shift else max(left, right)
    cdef double shift = exp(-top) if can_shift else 0.0
    left, right = exp(left - top), exp(right - top)
    cdef double total = shift + left + right
    cdef float* probabilities = batch.probabilities + sentence.first
    probabilities[st.stack_word(&sentence.state, 1)] *= (
        left if action == st.LEFT_ARC else shift + right
    ) / total
    probabilities[st.stack_word(&sentence.state, 0)] *= (
        right if action == st.RIGHT_ARC else shift + left
    ) / total


cdef inline double softmax_at(
    const ly.Output* output, const int32_t* scores, int best
) noexcept nogil:
    cdef double total = 0
    cdef int i
    for i in range(output.n_classes):
        total += exp((<double>scores[i] - scores[best]) / output.per_logit)
    return 1 / total
