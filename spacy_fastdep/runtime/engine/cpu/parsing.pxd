# The greedy transition loop. A step waits on the one before it, so several sentences take
# turns: one's waiting overlaps the others' work.
from libc.math cimport exp
from libc.stdint cimport int16_t, int32_t, uint16_t, uint32_t
from libc.string cimport memset

from ....transitions cimport state as st
from . cimport head as hd
from . cimport layers as ly
from .slot_rows cimport SlotLayout, SlotList, WordRows, add_rows, describe_word, give_label

cdef enum:
    LANES = 8
    # How far into the buffer a word is when its rows are sent for.
    LEAD = 3


# The labels that an arc may take, by its dependent's tag, its head's group and its direction.
cdef struct LabelSets:
    const int16_t* weights  # a row for each label; NULL if every arc may take any
    const uint16_t* labels
    const int32_t* bounds  # of each set in `labels`
    const int32_t* groups  # of each tag
    int n_groups


cdef struct Parser:
    const ly.fd_kernels* kernels
    ly.Hidden hidden
    hd.Head head
    LabelSets label_sets
    SlotList stack
    SlotList buffer
    # The slots that read an encoder's rows, of which each word has `encoded_stride` units.
    # A layout's first offset is that of the slot's row among them.
    SlotList encoded_stack
    SlotList encoded_buffer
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


cdef inline bint take_words(
    const Parser* parser, const ly.Batch* batch, Queue* queue, Sentence* sentence
) noexcept nogil:
    # Of the next sentence that has a choice to make. False if there is none.
    cdef int32_t word, length = 0
    while length < 2:
        if queue.first == queue.end:
            return False
        length = ly.next_start(batch, queue.first + 1, queue.end) - queue.first
        sentence.state.length = length
        sentence.first = queue.first
        sentence.encoded = queue.encoded
        sentence.words = queue.words + 1
        memset(queue.words, 0, sizeof(WordRows))
        for word in range(queue.first, queue.first + length):
            describe_word(&parser.hidden, batch, word, &sentence.words[word - queue.first])
            batch.heads[word] = word
            batch.labels[word] = 0
        queue.first += length
        queue.words += length + 1
        if queue.encoded:
            queue.encoded += <size_t>length * parser.encoded_stride
    for word in range(queue.first, queue.first + 2 + LEAD):
        ly.prefetch_word(&parser.hidden, batch, word, parser.prefetch_places)
    return True


cdef inline bint take_sentence(
    const Parser* parser, const ly.Batch* batch, Queue* queue, Sentence* sentence
) noexcept nogil:
    # Brings that sentence up to its first choice.
    if not take_words(parser, batch, queue, sentence):
        return False
    sentence.state = st.start_state(queue.items, sentence.state.length)
    queue.items += sentence.state.length + st.MAX_DEPTH
    st.shift(&sentence.state)
    shift(parser, batch, sentence)
    return True


cdef inline void shift(
    const Parser* parser, const ly.Batch* batch, Sentence* sentence
) noexcept nogil:
    st.shift(&sentence.state)
    cdef int32_t word = sentence.state.next_word + LEAD
    if word < sentence.state.length:
        ly.prefetch_word(&parser.hidden, batch, sentence.first + word, parser.prefetch_places)
    # The buffer's slots change only here, so their sum is kept.
    sum_buffer(parser, sentence, sentence.state, sentence.scratch.buffer_sums)


cdef inline void sum_buffer(
    const Parser* parser, const Sentence* sentence, st.State state, int16_t* sums
) noexcept nogil:
    cdef const ly.Hidden* layer = &parser.hidden
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef uint32_t* end = rows
    cdef const SlotLayout* place
    cdef const WordRows* words = sentence.words
    cdef int32_t word
    cdef int i
    for i in range(parser.buffer.count):
        place = &parser.buffer.places[i]
        end = add_rows(end, &words[st.buffer_slot_word(&state, &place.slot)], place)
    parser.kernels.sum_rows(sums, layer.table, layer.table, rows, end - rows, layer.width)
    if sentence.encoded:
        end = rows
        for i in range(parser.encoded_buffer.count):
            place = &parser.encoded_buffer.places[i]
            word = st.buffer_slot_word(&state, &place.slot)
            end[0] = <uint32_t>word * parser.encoded_stride + place.offsets[0]
            end += word != st.ABSENT
        parser.kernels.sum_rows(sums, sums, sentence.encoded, rows, end - rows, layer.width)


cdef inline void score_state(const Parser* parser, Sentence* sentence) noexcept nogil:
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef uint32_t* end = rows
    cdef const WordRows* words = sentence.words
    cdef const int32_t* top = <const int32_t*>sentence.state.top
    cdef const SlotLayout* place = &parser.stack.places[0]
    cdef const SlotLayout* last = place + parser.stack.count
    while place != last:
        end = add_rows(end, &words[top[place.from_top]], place)
        place += 1
    score_rows(parser, sentence, top, sentence.scratch.buffer_sums, rows, end - rows)


cdef inline void score_rows(
    const Parser* parser,
    Sentence* sentence,
    const int32_t* top,
    const int16_t* start,
    const uint32_t* rows,
    int n_rows,
) noexcept nogil:
    # From the buffer's sums, the stack's `rows`, and the encoded rows of the items up to `top`.
    cdef uint32_t[ly.MAX_PLACES] encoded
    cdef const SlotLayout* place
    cdef int i, n_encoded = 0
    if sentence.encoded:
        for i in range(parser.encoded_stack.count):
            place = &parser.encoded_stack.places[i]
            encoded[n_encoded] = <uint32_t>top[place.from_top] * parser.encoded_stride
            encoded[n_encoded] += place.offsets[0]
            n_encoded += top[place.from_top] != st.ABSENT
        parser.kernels.sum_rows(
            sentence.scratch.units, start, sentence.encoded, encoded, n_encoded, parser.hidden.width
        )
        start = sentence.scratch.units
    hd.score_arcs(
        &parser.head, start, parser.hidden.table, rows, n_rows, &sentence.scratch, sentence.arcs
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
    cdef int32_t head = sentence.first + st.stack_word(&sentence.state, 0)
    cdef bint is_right = sentence.action == st.RIGHT_ARC
    cdef const int32_t* scores = hd.label_scores(&parser.head, &sentence.scratch, is_right)
    cdef const LabelSets* sets = &parser.label_sets
    cdef const int32_t* bounds
    cdef int label
    if sets.weights:
        bounds = sets.bounds + is_right + 2 * (
            batch.tags[sentence.first + dependent] * sets.n_groups + sets.groups[batch.tags[head]]
        )
        label = parser.kernels.best_listed(
            sentence.scratch.units, sets.weights, <const int32_t*>labels.bias,
            sets.labels + bounds[0], bounds[1] - bounds[0], parser.head.width,
        )
    else:
        label = parser.kernels.argmax(scores, labels.n_padded)
    give_label(&parser.hidden, &sentence.words[dependent], label)
    batch.heads[sentence.first + dependent] = head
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
            weigh_action(parser, batch, one)
    if batch.probabilities or not parser.label_sets.weights:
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
    const Parser* parser, const ly.Batch* batch, const Sentence* sentence
) noexcept nogil:
    cdef double[2] shares
    cdef int depth
    share_out(&parser.head, sentence.arcs, sentence.action, st.can_shift(&sentence.state), shares)
    for depth in range(2):
        batch.probabilities[sentence.first + st.stack_word(&sentence.state, depth)] *= shares[depth]


cdef inline void share_out(
    const hd.Head* head, const int32_t* arcs, int action, bint can_shift, double* shares
) noexcept nogil:
    # Each of the top two words either takes the other as its head or turns it down.
    cdef double unit = head.actions.per_logit if head.actions.n_classes else head.labels.per_logit
    cdef double left = arcs[0] / unit, right = arcs[1] / unit
    cdef double top = max(left, right, 0.0) if can_shift else max(left, right)
    cdef double shift = exp(-top) if can_shift else 0.0
    left, right = exp(left - top), exp(right - top)
    cdef double total = shift + left + right
    shares[0] = (right if action == st.RIGHT_ARC else shift + left) / total
    shares[1] = (left if action == st.LEFT_ARC else shift + right) / total


cdef inline double softmax_at(
    const ly.Output* output, const int32_t* scores, int best
) noexcept nogil:
    cdef double total = 0
    cdef int i
    for i in range(output.n_classes):
        total += exp((<double>scores[i] - scores[best]) / output.per_logit)
    return 1 / total
