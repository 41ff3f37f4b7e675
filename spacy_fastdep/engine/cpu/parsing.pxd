# The greedy transition loop.
from libc.math cimport exp
from libc.stdint cimport int32_t, uint32_t

from ...transitions cimport state as st
from . cimport layers as ly


cdef struct Place:
    st.Slot slot
    # Where this slot's row lies among a word's or a tag's rows, and among a label's.
    uint32_t row
    uint32_t label_row


cdef struct Parser:
    const ly.fd_kernels* kernels
    ly.Hidden hidden
    ly.Output actions
    ly.Output labels
    int n_tags
    int n_stack_places
    int n_buffer_places
    Place[ly.MAX_PLACES] stack_places
    Place[ly.MAX_PLACES] buffer_places


cdef struct WordRows:
    # The first row of each of a word's features, or 0 if it has none.
    uint32_t word
    uint32_t tag
    uint32_t runner_up
    uint32_t label


cdef struct Sentence:
    st.State state
    int32_t first
    WordRows* words  # words[ABSENT] exists, and is all zeros
    bint buffer_is_summed


cdef inline Sentence start_sentence(
    const Parser* parser,
    const ly.Batch* batch,
    int32_t first,
    int32_t end,
    st.Item* items,
    WordRows* words,
) noexcept nogil:
    # `words` needs room for one more than the sentence.
    cdef Sentence sentence
    cdef WordRows* rows
    cdef int32_t word
    sentence.state = st.start_state(items, end - first)
    sentence.first = first
    sentence.words = words + 1
    sentence.buffer_is_summed = False
    words.word = words.tag = words.runner_up = words.label = 0
    for word in range(first, end):
        rows = &sentence.words[word - first]
        rows.word = ly.first_row(
            parser.hidden.words, batch.features[<size_t>word * ly.N_FEATURES + ly.WORD]
        )
        rows.tag = ly.first_row(parser.hidden.tags, 1 + batch.tags[word])
        rows.runner_up = (batch.runners_up[word] != 0) * ly.first_row(
            parser.hidden.tags, parser.n_tags + batch.runners_up[word]
        )
        rows.label = 0
        batch.heads[word] = word
        batch.labels[word] = 0
    return sentence


cdef inline int add_rows(
    uint32_t* rows, int n_rows, const WordRows* word, const Place* place
) noexcept nogil:
    # No branches: which slots are filled is as good as random to the branch predictor.
    rows[n_rows] = word.word + place.row
    rows[n_rows + 1] = word.tag + place.row
    n_rows += 2 * (word.word != 0)
    rows[n_rows] = word.runner_up + place.row
    n_rows += word.runner_up != 0
    # Only attached words have a label, and only child slots hold those.
    rows[n_rows] = word.label + place.label_row
    return n_rows + (word.label != 0)


cdef inline void read_state(
    const Parser* parser, Sentence* sentence, const ly.Scratch* scratch
) noexcept nogil:
    cdef const ly.Hidden* layer = &parser.hidden
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef const Place* place
    cdef int32_t word
    cdef int i, n_rows = 0
    if not sentence.buffer_is_summed:
        for i in range(parser.n_buffer_places):
            place = &parser.buffer_places[i]
            word = st.buffer_slot_word(&sentence.state, &place.slot)
            n_rows = add_rows(rows, n_rows, &sentence.words[word], place)
        parser.kernels.sum_rows(
            scratch.buffer_sums, layer.table, layer.table, rows, n_rows, layer.width
        )
        sentence.buffer_is_summed = True
        n_rows = 0
    for i in range(parser.n_stack_places):
        place = &parser.stack_places[i]
        word = st.stack_slot_word(&sentence.state, &place.slot)
        n_rows = add_rows(rows, n_rows, &sentence.words[word], place)
    parser.kernels.sum_rows(
        scratch.units, scratch.buffer_sums, layer.table, rows, n_rows, layer.width
    )
    parser.kernels.quartic(scratch.units, layer.width)


cdef inline void prefetch_word(
    const Parser* parser, const ly.Batch* batch, int32_t word
) noexcept nogil:
    # The rows that every word needs: those of the buffer and of the top of the stack.
    if word < batch.length:
        word = batch.features[<size_t>word * ly.N_FEATURES + ly.WORD]
        ly.prefetch_units(
            parser.hidden.table + ly.first_row(parser.hidden.words, word),
            5 * parser.hidden.width,
        )


cdef inline void step(
    const Parser* parser, const ly.Batch* batch, Sentence* sentence, const ly.Scratch* scratch
) noexcept nogil:
    cdef st.State* state = &sentence.state
    cdef const ly.Output* labels = &parser.labels
    cdef int32_t[2] arcs
    cdef int action = st.SHIFT, width = parser.hidden.width
    if st.can_attach(state):
        read_state(parser, sentence, scratch)
        parser.kernels.dot_pair(arcs, scratch.units, parser.actions.weights, width)
        arcs[0] += parser.actions.bias[0]
        arcs[1] += parser.actions.bias[1]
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
    parser.kernels.score(
        scratch.scores, scratch.units, labels.weights, labels.bias, width, labels.n_padded
    )
    cdef int label = parser.kernels.argmax(scratch.scores, labels.n_padded)
    sentence.words[dependent].label = ly.first_row(parser.hidden.labels, 1 + label)
    batch.heads[sentence.first + dependent] = sentence.first + st.stack_word(state, 0)
    batch.labels[sentence.first + dependent] = 1 + label
    if batch.probabilities:
        batch.probabilities[sentence.first + dependent] *= softmax_at(labels, scratch.scores, label)


cdef inline void weigh_action(
    const Parser* parser,
    const ly.Batch* batch,
    const Sentence* sentence,
    const int32_t* arcs,
    int action,
) noexcept nogil:
    # Each of the top two words either takes the other as its head or turns it down.
    cdef double left = arcs[0] / parser.actions.per_logit
    cdef double right = arcs[1] / parser.actions.per_logit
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
