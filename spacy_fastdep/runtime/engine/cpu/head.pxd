# From the parser's first sum to the scores of actions and labels, in integers or in floats.
from libc.stdint cimport INT32_MIN, int16_t, int32_t, uint32_t
from libc.string cimport memcpy

from . cimport layers as ly


cdef struct Head:
    const ly.fd_kernels* kernels
    int width
    const float* steps  # NULL in integers
    int activation
    int extra_activation
    int n_extra_layers
    const ly.Output* extra_layers
    # Each has no classes where the model lacks it.
    ly.Output actions
    ly.Output labels
    ly.Output right_labels
    ly.Output label_gates


cdef inline ly.Scratch scratch_for_lane(
    const Head* head, const ly.Scratch* block, int lane
) noexcept nogil:
    # Logits don't outlive a call, so the lanes share them.
    cdef ly.Scratch own = block[0]
    own.units += lane * head.width
    own.buffer_sums += lane * head.width
    own.scores += lane * 2 * head.labels.n_padded
    own.floats += lane * head.width
    return own


cdef inline void score_arcs(
    const Head* head,
    const int16_t* start,
    const int16_t* table,
    const uint32_t* rows,
    int n_rows,
    const ly.Scratch* scratch,
    int32_t* arcs,
) noexcept nogil:
    # LEFT_ARC and RIGHT_ARC, against a SHIFT that scores 0, from the sum of `start` and the rows.
    cdef int32_t* right = scratch.scores + head.labels.n_padded
    if head.steps:
        head.kernels.sum_rows(scratch.units, start, table, rows, n_rows, head.width)
        activate_floats(head, scratch)
    else:
        # Without actions, any weights will do for the pair of products, which goes unused.
        head.kernels.quartic_layer(
            arcs, scratch.units, start, table, rows, n_rows,
            <const int16_t*>(head.actions.weights if head.actions.weights else head.labels.weights),
            head.width,
        )
    if head.right_labels.n_classes:
        score(head, &head.labels, scratch, scratch.scores)
        score(head, &head.right_labels, scratch, right)
        arcs[0] = scratch.scores[head.kernels.argmax(scratch.scores, head.labels.n_padded)]
        arcs[1] = right[head.kernels.argmax(right, head.labels.n_padded)]
    elif head.steps:
        score(head, &head.actions, scratch, scratch.scores)
        arcs[0], arcs[1] = scratch.scores[0], scratch.scores[1]
    else:
        arcs[0] += (<const int32_t*>head.actions.bias)[0]
        arcs[1] += (<const int32_t*>head.actions.bias)[1]


cdef inline void score_labels(
    const Head* head, const ly.Scratch** states, int n_states
) noexcept nogil:
    # Follows `score_arcs`, on the same states.
    cdef int i, n_paired = 0 if head.steps else n_states - n_states % 2
    if head.right_labels.n_classes:
        return
    for i in range(0, n_paired, 2):
        head.kernels.score_twice(
            states[i].scores, states[i + 1].scores, states[i].units, states[i + 1].units,
            <const int16_t*>head.labels.weights, <const int32_t*>head.labels.bias,
            head.width, head.labels.n_padded,
        )
    for i in range(n_paired, n_states):
        score(head, &head.labels, states[i], states[i].scores)


cdef inline const int32_t* label_scores(
    const Head* head, const ly.Scratch* scratch, bint is_right
) noexcept nogil:
    return scratch.scores + is_right * head.right_labels.n_padded


cdef inline void activate_floats(const Head* head, const ly.Scratch* scratch) noexcept nogil:
    cdef int depth
    head.kernels.widen(scratch.floats, scratch.units, head.steps, head.width)
    head.kernels.activate(scratch.floats, head.width, head.activation)
    for depth in range(head.n_extra_layers):
        affine(head, &head.extra_layers[depth], scratch, scratch.logits)
        head.kernels.activate(scratch.logits, head.width, head.extra_activation)
        memcpy(scratch.floats, scratch.logits, head.width * sizeof(float))


cdef inline void affine(
    const Head* head, const ly.Output* layer, const ly.Scratch* scratch, float* out
) noexcept nogil:
    head.kernels.affine(
        out, scratch.floats, <const float*>layer.weights, <const float*>layer.bias,
        head.width, layer.n_padded,
    )


cdef inline void score(
    const Head* head, const ly.Output* output, const ly.Scratch* scratch, int32_t* scores
) noexcept nogil:
    if not head.steps:
        head.kernels.score(
            scores, scratch.units, <const int16_t*>output.weights, <const int32_t*>output.bias,
            head.width, output.n_padded,
        )
        return
    cdef float* gates = scratch.logits + output.n_padded
    cdef float value, limit = 1 << 30, per_logit = output.per_logit
    cdef int i
    affine(head, output, scratch, scratch.logits)
    if output == &head.labels and head.label_gates.n_classes:
        affine(head, &head.label_gates, scratch, gates)
        head.kernels.activate(gates, output.n_padded, ly.FD_SIGMOID)
        for i in range(output.n_padded):
            scratch.logits[i] *= gates[i]
    for i in range(output.n_classes):
        value = scratch.logits[i] * per_logit
        # In this order, so that NaN becomes the lower limit.
        value = value if value > -limit else -limit
        scores[i] = <int32_t>(value if value < limit else limit)
    for i in range(output.n_classes, output.n_padded):
        scores[i] = INT32_MIN
