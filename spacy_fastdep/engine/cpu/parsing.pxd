# The greedy transition loop. A step waits on the one before it, so several sentences take
# turns: one's waiting overlaps the others' work.
from libc.math cimport exp
from libc.stdint cimport int16_t, int32_t, uint32_t
from libc.string cimport memset

from ...transitions cimport state as st
from . cimport head as hd
from . cimport layers as ly
from .slot_rows cimport SlotLayout, SlotList, WordRows, add_rows, describe_word, give_label

cdef enum:
    LANES = 8
    # How far into the buffer a word is when its rows are sent for.
    LEAD = 3


cdef struct Parser:
    const ly.fd_kernels* kernels
    ly.Hidden hidden
    hd.Head head
    SlotList stack
    SlotList buffer
    # The slots that read an encoder's rows, of which each word has `encoded_stride` units.
    SlotList encoded
    uint32_t encoded_stride
    int prefetch_places


cdef struct Sentence:
    st.State state
    int32_t first
    WordRows* words  # words[ABSENT] exists, and is all zeros
    const int16_t* encoded
    ly.Scratch scratch
    int32_t[2] arcs
    int action


cdef struct Queue:
    # The words that no lane has taken, and room for their states.
    int32_t first
    int32_t end
    st.Item* items  # one a word, and MAX_DEPTH more a sentence
    WordRows* words  # one a word, and one more a sentence
    const int16_t* encoded


cdef inline bint take_sentence(
    const Parser* parser, const ly.Batch* batch, Queue* queue, Sentence* sentence
) noexcept nogil:
    # Brings the next sentence that has a choice to make up to its first. False if there is none.
    cdef int32_t word, length = 0
    while length < 2:
        if queue.first == queue.end:
            return False
        length = ly.next_start(batch, queue.first + 1, queue.end) - queue.first
        sentence.state = st.start_state(queue.items, length)
        sentence.first = queue.first
        sentence.encoded = queue.encoded
        sentence.words = queue.words + 1
        memset(queue.words, 0, sizeof(WordRows))
        for word in range(queue.first, queue.first + length):
            describe_word(&parser.hidden, batch, word, &sentence.words[word - queue.first])
            batch.heads[word] = word
            batch.labels[word] = 0
        queue.first += length
        queue.items += length + st.MAX_DEPTH
        queue.words += length + 1
        if queue.encoded:
            queue.encoded += <size_t>length * parser.encoded_stride
    for word in range(queue.first, queue.first + 2 + LEAD):
        ly.prefetch_word(&parser.hidden, batch, word, parser.prefetch_places)
    st.shift(&sentence.state)
    shift(parser, batch, sentence)
    return True


cdef inline void shift(
    const Parser* parser, const ly.Batch* batch, Sentence* sentence
) noexcept nogil:
    # The buffer's slots change only here, so their sum is kept.
    cdef const ly.Hidden* layer = &parser.hidden
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef uint32_t* end = rows
    cdef const SlotLayout* place
    cdef const WordRows* words = sentence.words
    cdef int32_t word
    cdef int i
    st.shift(&sentence.state)
    word = sentence.state.next_word + LEAD
    if word < sentence.state.length:
        ly.prefetch_word(layer, batch, sentence.first + word, parser.prefetch_places)
    cdef st.State state = sentence.state
    for i in range(parser.buffer.count):
        place = &parser.buffer.places[i]
        end = add_rows(end, &words[st.buffer_slot_word(&state, &place.slot)], place)
    parser.kernels.sum_rows(
        sentence.scratch.buffer_sums, layer.table, layer.table, rows, end - rows, layer.width
    )


cdef inline void score_state(const Parser* parser, Sentence* sentence) noexcept nogil:
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef uint32_t* end = rows
    cdef const int16_t* start = sentence.scratch.buffer_sums
    cdef const WordRows* words = sentence.words
    cdef const int32_t* top = <const int32_t*>sentence.state.top
    cdef const SlotLayout* place = &parser.stack.places[0]
    cdef const SlotLayout* last = place + parser.stack.count
    while place != last:
        end = add_rows(end, &words[top[place.from_top]], place)
        place += 1
    if sentence.encoded:
        add_encoded(parser, sentence)
        start = sentence.scratch.units
    hd.score_arcs(
        &parser.head, start, parser.hidden.table, rows, end - rows, &sentence.scratch, sentence.arcs
    )


cdef inline void add_encoded(const Parser* parser, const Sentence* sentence) noexcept nogil:
    cdef uint32_t[ly.MAX_PLACES] rows
    cdef int32_t word
    cdef int i, n_rows = 0
    for i in range(parser.encoded.count):
        word = st.slot_word(&sentence.state, &parser.encoded.places[i].slot)
        rows[n_rows] = <uint32_t>word * parser.encoded_stride + i * parser.hidden.width
        n_rows += word != st.ABSENT
    parser.kernels.sum_rows(
        sentence.scratch.units, sentence.scratch.buffer_sums, sentence.encoded, rows, n_rows,
        parser.hidden.width,
    )


cdef inline int choose_action(Sentence* sentence) noexcept nogil:
    cdef const int32_t* arcs = sentence.arcs
    cdef bint attaches = (max(arcs[0], arcs[1]) > 0) | (not st.can_shift(&sentence.state))
    return attaches * (st.LEFT_ARC + (arcs[0] < arcs[1]))


cdef inline void attach(
    const Parser* parser, const ly.Batch* batch, Sentence* sentence
) noexcept nogil:
    cdef const ly.Output* labels = &parser.head.labels
    cdef int32_t dependent = st.attach(&sentence.state, sentence.action)
    cdef const int32_t* scores = hd.label_scores(
        &parser.head, &sentence.scratch, sentence.action == st.RIGHT_ARC
    )
    cdef int label = parser.kernels.argmax(scores, labels.n_padded)
    give_label(&parser.hidden, &sentence.words[dependent], label)
    batch.heads[sentence.first + dependent] = sentence.first + st.stack_word(&sentence.state, 0)
    batch.labels[sentence.first + dependent] = 1 + label
    if batch.probabilities:
        batch.probabilities[sentence.first + dependent] *= softmax_at(labels, scores, label)


cdef inline int take_turns(
    const Parser* parser, const ly.Batch* batch, Queue* queue, Sentence* lanes, int n_lanes
) noexcept nogil:
    # One choice in each lane, and any forced shift. Lanes that still have a sentence come
    # first, and their number is returned.
    cdef Sentence* attaching[LANES]
    cdef Sentence* shifting[LANES]
    cdef const ly.Scratch* to_label[LANES]
    cdef Sentence* one
    cdef int i, n_attaching = 0, n_shifting = 0
    cdef bint has_ended = False
    for i in range(n_lanes):
        score_state(parser, &lanes[i])
    # Sorted into lists, since a branch on the action would be mispredicted every other time.
    for i in range(n_lanes):
        one = attaching[n_attaching] = shifting[n_shifting] = &lanes[i]
        to_label[n_attaching] = &one.scratch
        one.action = choose_action(one)
        n_attaching += one.action != st.SHIFT
        n_shifting += one.action == st.SHIFT
        if batch.probabilities:
            weigh_action(parser, batch, one, one.arcs, one.action)
    hd.score_labels(&parser.head, to_label, n_attaching)
    for i in range(n_attaching):
        one = shifting[n_shifting] = attaching[i]
        attach(parser, batch, one)
        n_shifting += (not st.can_attach(&one.state)) & st.can_shift(&one.state)
        has_ended |= st.is_final(&one.state)
    for i in range(n_shifting):
        shift(parser, batch, shifting[i])
    for i in range(n_lanes - 1 if has_ended else -1, -1, -1):
        if st.is_final(&lanes[i].state) and not take_sentence(parser, batch, queue, &lanes[i]):
            n_lanes -= 1
            lanes[i] = lanes[n_lanes]
    return n_lanes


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
