# Sentence starts and tags, from a window of words.
from libc.stdint cimport INT32_MIN, int16_t, int32_t, int64_t, uint32_t

from . cimport layers as ly

cdef enum:
    PREFETCH_WORDS = 5


cdef inline void read_window(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Batch* batch,
    int32_t centre,
    int32_t first,
    int32_t end,
    int16_t* units,
) noexcept nogil:
    # The hidden layer at `centre`, seeing only the words from `first` to before `end`.
    cdef uint32_t[ly.MAX_ROWS] rows
    cdef int n_rows = 0, radius = layer.places // 2
    cdef int32_t word
    cdef uint32_t place
    cdef const int32_t* features
    if centre + PREFETCH_WORDS < batch.length:
        features = ly.features_of(batch, centre + PREFETCH_WORDS)
        ly.prefetch_units(
            layer.table + ly.first_row(layer.words, features[ly.WORD]), layer.words.stride
        )
    for word in range(max(first, centre - radius), min(end, centre + radius + 1)):
        place = (word - centre + radius) * layer.width
        n_rows += ly.spelling_rows(layer, ly.features_of(batch, word), place, &rows[n_rows])
        if layer.spaces.offset:
            rows[n_rows] = ly.first_row(layer.spaces, batch.flags[word] & ly.SPACE_AFTER) + place
            n_rows += 1
    kernels.sum_rows(units, layer.table, layer.table, rows, n_rows, layer.width)
    kernels.relu(units, layer.width)


cdef inline void decide_start(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Output* output,
    const ly.Batch* batch,
    int32_t word,
    const ly.Scratch* scratch,
) noexcept nogil:
    cdef int32_t[2] scores
    cdef const int32_t* bias = <const int32_t*>output.bias
    cdef int32_t first = word, end = word + 1
    cdef int radius = layer.places // 2
    while first > max(word - radius, 0) and not batch.flags[first] & ly.OPENS_PARAGRAPH:
        first -= 1
    while end < min(word + radius + 1, batch.length) and not batch.flags[end] & ly.OPENS_PARAGRAPH:
        end += 1
    read_window(kernels, layer, batch, word, first, end, scratch.units)
    kernels.dot_pair(scores, scratch.units, <const int16_t*>output.weights, layer.width)
    batch.starts[word] = 1 if scores[1] + bias[1] > scores[0] + bias[0] else -1


cdef inline void decide_tags(
    const ly.fd_kernels* kernels,
    const ly.Hidden* layer,
    const ly.Output* output,
    int64_t runner_up_margin,
    const ly.Batch* batch,
    int32_t word,
    int32_t first,
    int32_t end,
    const ly.Scratch* scratch,
) noexcept nogil:
    cdef int32_t* scores = scratch.scores
    read_window(kernels, layer, batch, word, first, end, scratch.units)
    kernels.score_sparse(
        scores, scratch.units, <const int16_t*>output.weights, <const int32_t*>output.bias,
        layer.width, output.n_padded,
    )
    cdef int best = kernels.argmax(scores, output.n_padded)
    cdef int64_t best_score = scores[best]
    scores[best] = INT32_MIN
    cdef int second = kernels.argmax(scores, output.n_padded)
    cdef bint is_close = output.n_classes > 1 and best_score - scores[second] <= runner_up_margin
    batch.tags[word] = best
    batch.tag_rows[2 * <size_t>word] = 1 + best
    batch.tag_rows[2 * <size_t>word + 1] = (1 + output.n_classes + second) * is_close
