"""Beam search, as `search_reference.py` defines it.

A transition adds one node, which is the new top of the stack and points to the item below it. So
states share their stacks, and copying one costs nothing.
"""
from libc.stdint cimport INT32_MAX, INT32_MIN, int16_t, int32_t, int64_t, uint32_t

from ...text.workspace cimport Workspace, poll
from ....transitions cimport state as st
from . cimport head as hd
from . cimport layers as ly
from . cimport parsing
from .slot_rows cimport LABEL, SlotLayout, WordRows, add_rows

from ..beam import RIVAL_COSTS

# As in arrays.py and beam.py.
cdef enum:
    MAX_BEAM = 32
    MAX_GAP = 1023
    HORIZON = 1024

cdef enum:
    # The buffer's sums are kept for this many places at once.
    N_BUFFERS = 16

cdef int32_t[MAX_GAP + 1] rival_costs = RIVAL_COSTS.tolist()


cdef struct Node:
    st.Item item
    uint32_t[st.N_RELATIONS] label_rows  # of the item's children
    int32_t below


# How a node came about.
cdef struct Move:
    int32_t earlier  # the top node before it
    int32_t action, label
    float[2] shares  # of the probabilities of the top two words' arcs


cdef struct Path:
    int32_t top, height, next_word, cost


cdef struct Option:
    int32_t cost, path
    Move move


cdef struct Search:
    const parsing.Parser* parser
    const ly.Batch* batch
    int width, margin
    double action_unit, label_unit
    parsing.Sentence sentence
    int32_t[N_BUFFERS] buffered
    # The stack as it was last settled comes first, by height. From `first_new` on come later nodes.
    Node* nodes
    Move* moves
    int32_t first_new, n_new
    Option[MAX_BEAM + 1] options  # the cheapest first
    int n_options


cdef Beam beam_from(beam) except *:
    if not 0 < beam.width <= MAX_BEAM:
        raise ValueError(f"a beam holds from 1 to {MAX_BEAM} states")
    return Beam(beam[0], beam[1], beam[2], beam[3])


cdef int search(
    const parsing.Parser* parser, const ly.Batch* batch, parsing.Queue queue, const Beam* beam,
    const ly.Scratch* scratch, Workspace space,
) except -1 nogil:
    cdef Search own
    own.parser, own.batch, own.sentence.scratch = parser, batch, scratch[0]
    own.width, own.margin = beam.width, beam.margin
    own.action_unit, own.label_unit = beam.action_unit, beam.label_unit
    cdef int32_t word, longest = 0, start = queue.first
    while start < queue.end:
        word = ly.next_start(batch, start + 1, queue.end)
        longest, start = max(longest, word - start), word
    cdef size_t n_moves = own.width * min(2 * <size_t>longest, <size_t>HORIZON)
    own.first_new = longest + 1
    queue.words = <WordRows*>space.take(2 * <size_t>(queue.end - queue.first) * sizeof(WordRows))
    own.nodes = <Node*>space.take((own.first_new + n_moves) * sizeof(Node))
    own.moves = <Move*>space.take(n_moves * sizeof(Move))
    # The empty stack lies on itself.
    st.clear_item(&own.nodes[0].item)
    own.nodes[0].label_rows, own.nodes[0].below = [0, 0, 0, 0, 0, 0, 0], 0
    while parsing.take_words(parser, batch, &queue, &own.sentence):
        _search_sentence(&own)
    return 0


cdef int _search_sentence(Search* own) except -1 nogil:
    cdef Path[2][MAX_BEAM] both
    cdef Path* paths = both[0]
    cdef Path* later = both[1]
    cdef int i, n_paths = 1
    cdef int64_t step, n_steps = 2 * <int64_t>own.sentence.state.length - 1
    paths[0], own.n_new = Path(0, 0, 0, 0), 0
    for i in range(N_BUFFERS):
        own.buffered[i] = -1
    for step in range(1, n_steps + 1):
        own.n_options = 0
        for i in range(n_paths):
            _offer_moves(own, &paths[i], i)
        n_paths = 1 if step % HORIZON == 0 or step == n_steps else own.n_options
        while own.options[n_paths - 1].cost > own.options[0].cost + own.margin:
            n_paths -= 1
        for i in range(n_paths):
            later[i] = _advance(own, paths[own.options[i].path], &own.options[i].move)
            later[i].cost = own.options[i].cost - own.options[0].cost
        paths, later = later, paths
        if step % HORIZON == 0 or step == n_steps:
            _settle(own, &paths[0])
        if step % (32 * HORIZON) == 0:
            poll()
    return 0


cdef inline void _offer_moves(Search* own, const Path* path, int number) noexcept nogil:
    cdef Option option = Option(path.cost, number, Move(path.top, st.SHIFT, 0, [1, 1]))
    if path.height < 2:
        _offer(own, &option)
        return
    _score(own, path)
    cdef const hd.Head* head = &own.parser.head
    cdef const ly.Scratch* scratch = &own.sentence.scratch
    cdef bint can_shift = path.next_word < own.sentence.state.length, has_labels = False
    cdef int32_t[3] scores = [0, own.sentence.arcs[0], own.sentence.arcs[1]], gaps
    cdef int32_t best = max(scores[1], scores[2], 0 if can_shift else INT32_MIN), total = 0
    cdef int action, label, first_action = 0 if can_shift else 1
    cdef int32_t* labels
    cdef double[2] shares
    for action in range(first_action, 3):
        gaps[action] = _gap(best, scores[action], own.action_unit)
        if action == first_action:
            total = -gaps[action]
        else:
            total = max(total, -gaps[action]) + rival_costs[
                min(max(total + gaps[action], -total - gaps[action]), <int>MAX_GAP)
            ]
    # A move that is too far behind this path's best, whatever that one's label, is sure to go.
    cdef int32_t limit = own.margin + rival_costs[0]
    for action in range(first_action, 3):
        option.cost, option.move.action = path.cost + total + gaps[action], action
        if gaps[action] > limit or option.cost > _most_allowed(own):
            continue
        if own.batch.probabilities:
            parsing.share_out(head, own.sentence.arcs, action, can_shift, shares)
            option.move.shares[0], option.move.shares[1] = shares[0], shares[1]
        if action != st.SHIFT:
            if not has_labels:
                hd.score_labels(head, &scratch, 1)
                has_labels = True
            labels = <int32_t*>hd.label_scores(head, scratch, action == st.RIGHT_ARC)
            option.move.label = label = head.kernels.argmax(labels, head.labels.n_padded)
            option.cost += _label_cost(own, labels, label)
            if own.batch.probabilities:
                option.move.shares[action == st.LEFT_ARC] *= parsing.softmax_at(
                    &head.labels, labels, label
                )
        _offer(own, &option)


cdef inline int32_t _gap(int64_t best, int64_t other, double unit) noexcept nogil:
    return <int32_t>min((best - other) * unit, <double>MAX_GAP)


cdef inline int32_t _label_cost(const Search* own, int32_t* scores, int label) noexcept nogil:
    cdef const hd.Head* head = &own.parser.head
    if head.labels.n_classes < 2:
        return 0
    cdef int32_t best = scores[label]
    scores[label] = INT32_MIN
    cdef int32_t second = scores[head.kernels.argmax(scores, head.labels.n_padded)]
    scores[label] = best
    return rival_costs[_gap(best, second, own.label_unit)]


cdef inline int32_t _most_allowed(const Search* own) noexcept nogil:
    if own.n_options == own.width:
        return min(own.options[0].cost + own.margin, own.options[own.width - 1].cost)
    return own.options[0].cost + own.margin if own.n_options else INT32_MAX


cdef inline void _offer(Search* own, const Option* option) noexcept nogil:
    # Of two that cost the same, the earlier stays ahead.
    cdef int at = own.n_options
    while at and own.options[at - 1].cost > option.cost:
        own.options[at] = own.options[at - 1]
        at -= 1
    own.options[at] = option[0]
    own.n_options += own.n_options < own.width


cdef inline void _score(Search* own, const Path* path) noexcept nogil:
    cdef const parsing.Parser* parser = own.parser
    cdef parsing.Sentence* sentence = &own.sentence
    cdef int i, at, buffer = path.next_word % N_BUFFERS
    cdef int16_t* start = sentence.scratch.buffer_sums + buffer * parser.hidden.width
    if own.buffered[buffer] != path.next_word:
        own.buffered[buffer] = sentence.state.next_word = path.next_word
        ly.prefetch_word(
            &parser.hidden, own.batch, sentence.first + path.next_word + parsing.LEAD,
            parser.prefetch_places,
        )
        parsing.sum_buffer(parser, sentence, sentence.state, start)
    cdef const Node* nodes[st.MAX_DEPTH]
    cdef st.Item[st.MAX_DEPTH] items
    for i in range(st.MAX_DEPTH):
        nodes[i] = &own.nodes[nodes[i - 1].below if i else path.top]
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef uint32_t* end = rows
    cdef uint32_t* added
    cdef const SlotLayout* place
    cdef const Node* node
    for i in range(parser.stack.count):
        place, added = &parser.stack.places[i], end
        node = nodes[place.slot.depth]
        end = add_rows(end, &sentence.words[node.item.words[place.slot.relation]], place)
        # A word's label differs from path to path, so it is the node that holds it.
        if place.slot.relation != st.SELF and parser.hidden.labels.offset:
            at = LABEL - place.first_row
            added[at] = node.label_rows[place.slot.relation] + place.offsets[at]
    for i in range(st.MAX_DEPTH if sentence.encoded else 0):
        items[st.MAX_DEPTH - 1 - i] = nodes[i].item
    parsing.score_rows(
        parser, sentence, <const int32_t*>&items[st.MAX_DEPTH - 1], start, rows, end - rows
    )


cdef inline Path _advance(Search* own, Path path, const Move* move) noexcept nogil:
    cdef Node* node = &own.nodes[own.first_new + own.n_new]
    cdef const Node* top = &own.nodes[path.top]
    cdef const Node* below = &own.nodes[top.below]
    own.moves[own.n_new] = move[0]
    if move.action == st.SHIFT:
        node[0] = own.nodes[0]
        node.item.words[st.SELF], node.below = path.next_word, path.top
        path.height += 1
        path.next_word += 1
    else:
        if move.action == st.LEFT_ARC:
            _join(node, top, below, st.LEFT_1, st.LEFT_OF_LEFT)
        else:
            _join(node, below, top, st.RIGHT_1, st.RIGHT_OF_RIGHT)
        node.label_rows[st.LEFT_1 if move.action == st.LEFT_ARC else st.RIGHT_1] = ly.first_row(
            own.parser.hidden.labels, 1 + move.label
        )
        node.below = below.below
        path.height -= 1
    path.top = own.first_new + own.n_new
    own.n_new += 1
    return path


cdef inline void _join(
    Node* node, const Node* head, const Node* dependent, int outermost, int grandchild
) noexcept nogil:
    node[0] = head[0]
    node.item.words[outermost] = dependent.item.words[st.SELF]
    node.item.words[outermost + 1] = head.item.words[outermost]
    node.label_rows[outermost + 1] = head.label_rows[outermost]
    node.item.words[grandchild] = dependent.item.words[outermost]
    node.label_rows[grandchild] = dependent.label_rows[outermost]


cdef inline void _settle(Search* own, Path* path) noexcept nogil:
    # Writes out the path's arcs, and moves its stack out of the way of new nodes.
    cdef const ly.Batch* batch = own.batch
    cdef const Move* move
    cdef const Node* earlier
    cdef int32_t[2] words
    cdef int32_t depth, at = path.top, height = path.height
    while at >= own.first_new:
        move = &own.moves[at - own.first_new]
        at, earlier = move.earlier, &own.nodes[move.earlier]
        words = [earlier.item.words[st.SELF], own.nodes[earlier.below].item.words[st.SELF]]
        if move.action != st.SHIFT:
            depth = move.action == st.LEFT_ARC
            batch.heads[own.sentence.first + words[depth]] = own.sentence.first + words[1 - depth]
            batch.labels[own.sentence.first + words[depth]] = 1 + move.label
        for depth in range(2 if batch.probabilities and words[1] != st.ABSENT else 0):
            batch.probabilities[own.sentence.first + words[depth]] *= move.shares[depth]
    at = path.top
    while at >= own.first_new:
        own.nodes[height] = own.nodes[at]
        at, own.nodes[height].below = own.nodes[at].below, height - 1
        height -= 1
    path.top, own.n_new = path.height, 0
