/* The kernels, written once over the vector operations that each instruction set defines:
 *
 *   TARGET, LANES (of 16 bits), and the types v16 and v32
 *   load16, store16, splat16, add16, max16, load32, store32, splat32, add32, max32
 *   clamped_magnitude(x): 4 * min(|x|, FD_QUARTIC_LIMIT)
 *   square_q15(x): (x * x + 2^14) >> 15
 *   add_products(sums, x, y): sums + the sums of neighbouring products
 *   add_byte_products(sums, x, y): the same for fours of bytes, unsigned in x and signed in y
 *   BYTE_VECTORS: how many vectors of sums a row of a byte product may keep in registers
 *   splat_pair(p): the four bytes at p, in every 32-bit lane
 *   nonzero_pairs(x), equal32(x, y): a bit for each 32-bit lane
 *   total32, greatest32: across the lanes */

#define HALF (LANES / 2)
#define INLINE TARGET static FD_ALWAYS_INLINE
#define UNROLL FD_UNROLL

/* Accumulators stay in registers only if their number is a constant, so each number has
 * its own copy of a loop. Twelve fit in AVX2's sixteen registers. */
#define MAX_VECTORS 12
#define WITH_CONSTANT(count, CALL)                                                     \
    switch (count) {                                                                   \
    case 1: CALL(1); break;   case 2: CALL(2); break;   case 3: CALL(3); break;        \
    case 4: CALL(4); break;   case 5: CALL(5); break;   case 6: CALL(6); break;        \
    case 7: CALL(7); break;   case 8: CALL(8); break;   case 9: CALL(9); break;        \
    case 10: CALL(10); break; case 11: CALL(11); break; default: CALL(MAX_VECTORS);    \
    }

/* Hides where a value comes from. Otherwise GCC works out every loop copy's addresses on
 * entry, which takes longer than the sums. */
#define OPAQUE FD_OPAQUE

/* Runs CALL over `total` values, `at` each block of up to MAX_VECTORS vectors of `size`. */
#define IN_BLOCKS(total, size, CALL)                                     \
    for (size_t at = 0; at < (size_t)(total); at += MAX_VECTORS * (size)) { \
        OPAQUE(at);                                                      \
        WITH_CONSTANT(((size_t)(total) - at) / (size), CALL)             \
    }

INLINE void gather(v16 *sums, const int16_t *start, const int16_t *table, const uint32_t *offsets,
                   int n_rows, const int vectors) {
    OPAQUE(start);
    OPAQUE(table);
    UNROLL for (int v = 0; v < vectors; v++) sums[v] = load16(start + v * LANES);
    for (int i = 0; i < n_rows; i++) {
        const int16_t *row = table + offsets[i];
        OPAQUE(row);
        UNROLL for (int v = 0; v < vectors; v++) sums[v] = add16(sums[v], load16(row + v * LANES));
    }
}

INLINE void sum_block(int16_t *out, const int16_t *start, const int16_t *table,
                      const uint32_t *offsets, int n_rows, const int vectors) {
    v16 sums[MAX_VECTORS];
    gather(sums, start, table, offsets, n_rows, vectors);
    OPAQUE(out);
    UNROLL for (int v = 0; v < vectors; v++) store16(out + v * LANES, sums[v]);
}

TARGET static void sum_rows(int16_t *out, const int16_t *start, const int16_t *table,
                            const uint32_t *offsets, int n_rows, int width) {
#define SUM(vectors) sum_block(out + at, start + at, table + at, offsets, n_rows, vectors)
    IN_BLOCKS(width, LANES, SUM)
}

TARGET static void relu(int16_t *units, int width) {
    for (int at = 0; at < width; at += LANES)
        store16(units + at, max16(load16(units + at), splat16(0)));
}

TARGET static void repeat_row(int16_t *out, const int16_t *row, int n_rows, int width) {
    for (int at = 0; at < width; at += LANES) {
        v16 values = load16(row + at);
        for (int i = 0; i < n_rows; i++) store16(out + i * width + at, values);
    }
}

INLINE void quartic_block(v32 *pair, int16_t *units, const int16_t *start, const int16_t *table,
                          const uint32_t *offsets, int n_rows, const int16_t *weights, int width,
                          const int vectors) {
    v16 sums[MAX_VECTORS];
    gather(sums, start, table, offsets, n_rows, vectors);
    const int16_t *second_weights = weights + width;
    OPAQUE(units);
    OPAQUE(weights);
    OPAQUE(second_weights);
    UNROLL for (int v = 0; v < vectors; v++) {
        v16 squared = square_q15(clamped_magnitude(sums[v])), values = square_q15(squared);
        store16(units + v * LANES, values);
        pair[0] = add_products(pair[0], values, load16(weights + v * LANES));
        pair[1] = add_products(pair[1], values, load16(second_weights + v * LANES));
    }
}

TARGET static void quartic_layer(int32_t *pair, int16_t *units, const int16_t *start,
                                 const int16_t *table, const uint32_t *offsets, int n_rows,
                                 const int16_t *weights, int width) {
    v32 sums[2] = {splat32(0), splat32(0)};
#define QUARTIC(vectors) \
    quartic_block(sums, units + at, start + at, table + at, offsets, n_rows, weights + at, width, vectors)
    IN_BLOCKS(width, LANES, QUARTIC)
    pair[0] = total32(sums[0]);
    pair[1] = total32(sums[1]);
}

TARGET static void dot_pair(int32_t *out, const int16_t *units, const int16_t *weights, int width) {
    v32 first = splat32(0), second = splat32(0);
    for (int at = 0; at < width; at += LANES) {
        v16 values = load16(units + at);
        first = add_products(first, values, load16(weights + at));
        second = add_products(second, values, load16(weights + width + at));
    }
    out[0] = total32(first);
    out[1] = total32(second);
}

INLINE void add_pair(v32 *sums, const int16_t *units, const int16_t *weights, size_t unit,
                     int n_classes, const int vectors) {
    const int16_t *row = weights + unit * (size_t)n_classes;
    OPAQUE(row);
    v16 pair = splat_pair(units + unit);
    UNROLL for (int v = 0; v < vectors; v++)
        sums[v] = add_products(sums[v], pair, load16(row + v * LANES));
}

INLINE void dense_block(int32_t *out, const int16_t *units, const int16_t *weights,
                        const int32_t *bias, int width, int n_classes, const int vectors) {
    /* Where there are registers to spare, a second set of sums hides the latency of the first. */
    v32 sums[MAX_VECTORS], others[MAX_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) sums[v] = load32(bias + v * HALF);
    UNROLL for (int v = 0; v < vectors; v++) others[v] = splat32(0);
    for (size_t unit = 0; unit < (size_t)width; unit += 4) {
        add_pair(sums, units, weights, unit, n_classes, vectors);
        add_pair(2 * vectors <= MAX_VECTORS ? others : sums, units, weights, unit + 2, n_classes,
                 vectors);
    }
    UNROLL for (int v = 0; v < vectors; v++) store32(out + v * HALF, add32(sums[v], others[v]));
}

INLINE void sparse_block(int32_t *out, const int16_t *units, const int16_t *weights,
                         const int32_t *bias, int width, int n_classes, const int vectors) {
    v32 sums[MAX_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) sums[v] = load32(bias + v * HALF);
    for (int from = 0; from < width; from += 128) {
        uint64_t pairs = 0;
        for (int at = 0; at < 128 && from + at < width; at += LANES)
            pairs |= (uint64_t)nonzero_pairs(load16(units + from + at)) << (at / 2);
        for (; pairs; pairs &= pairs - 1) {
            size_t unit = (size_t)from + 2 * (size_t)fd_lowest_bit(pairs);
            add_pair(sums, units, weights, unit, n_classes, vectors);
        }
    }
    UNROLL for (int v = 0; v < vectors; v++) store32(out + v * HALF, sums[v]);
}

TARGET static void score(int32_t *out, const int16_t *units, const int16_t *weights,
                         const int32_t *bias, int width, int n_classes) {
#define DENSE(vectors) \
    dense_block(out + at, units, weights + 2 * at, bias + at, width, n_classes, vectors)
    IN_BLOCKS(n_classes, HALF, DENSE)
}

TARGET static void score_sparse(int32_t *out, const int16_t *units, const int16_t *weights,
                                const int32_t *bias, int width, int n_classes) {
#define SPARSE(vectors) \
    sparse_block(out + at, units, weights + 2 * at, bias + at, width, n_classes, vectors)
    IN_BLOCKS(n_classes, HALF, SPARSE)
}

#define TWICE_VECTORS 4

INLINE void twice_block(int32_t *out, int32_t *other_out, const int16_t *units,
                        const int16_t *other_units, const int16_t *weights, const int32_t *bias,
                        int width, int n_classes, const int vectors) {
    v32 sums[TWICE_VECTORS], others[TWICE_VECTORS];
    UNROLL for (int v = 0; v < vectors; v++) sums[v] = others[v] = load32(bias + v * HALF);
    for (size_t unit = 0; unit < (size_t)width; unit += 2, weights += 2 * n_classes) {
        v16 pair = splat_pair(units + unit), other_pair = splat_pair(other_units + unit);
        UNROLL for (int v = 0; v < vectors; v++) {
            v16 column = load16(weights + v * LANES);
            sums[v] = add_products(sums[v], pair, column);
            others[v] = add_products(others[v], other_pair, column);
        }
    }
    UNROLL for (int v = 0; v < vectors; v++) store32(out + v * HALF, sums[v]);
    UNROLL for (int v = 0; v < vectors; v++) store32(other_out + v * HALF, others[v]);
}

TARGET static void score_twice(int32_t *out, int32_t *other_out, const int16_t *units,
                               const int16_t *other_units, const int16_t *weights,
                               const int32_t *bias, int width, int n_classes) {
    for (int at = 0; at < n_classes; at += TWICE_VECTORS * HALF) {
#define TWICE(vectors)                                                                          \
    twice_block(out + at, other_out + at, units, other_units, weights + 2 * at, bias + at, width, \
                n_classes, vectors)
        switch ((n_classes - at) / HALF) {
        case 1: TWICE(1); break;
        case 2: TWICE(2); break;
        case 3: TWICE(3); break;
        default: TWICE(TWICE_VECTORS);
        }
    }
}

INLINE int listed_block(const int16_t *units, const int16_t *weights, const int32_t *bias,
                        const uint16_t *classes, int count, const size_t width) {
    int64_t best = INT64_MIN;
    for (const uint16_t *end = classes + count; classes < end; classes += FD_LISTED) {
        v32 sums[FD_LISTED];
        UNROLL for (int i = 0; i < FD_LISTED; i++) sums[i] = splat32(0);
        UNROLL for (size_t at = 0; at < width; at += LANES) {
            v16 values = load16(units + at);
            UNROLL for (int i = 0; i < FD_LISTED; i++)
                sums[i] = add_products(sums[i], values, load16(weights + classes[i] * width + at));
        }
        UNROLL for (int i = 0; i < FD_LISTED; i++) {
            int64_t choice = fd_choice(total32(sums[i]) + bias[classes[i]], classes[i]);
            best = choice > best ? choice : best;
        }
    }
    return fd_chosen(best);
}

TARGET static int best_listed(const int16_t *units, const int16_t *weights, const int32_t *bias,
                              const uint16_t *classes, int count, int width) {
    /* The usual width has its own copy, whose loop is unrolled. */
    if (width == 128) return listed_block(units, weights, bias, classes, count, 128);
    return listed_block(units, weights, bias, classes, count, (size_t)width);
}

TARGET static int argmax(const int32_t *scores, int n_classes) {
    v32 best = load32(scores);
    for (int at = HALF; at < n_classes; at += HALF) best = max32(best, load32(scores + at));
    best = splat32(greatest32(best));
    for (int from = 0;; from += 64) {
        uint64_t hits = 0;
        for (int at = 0; at < 64 && from + at < n_classes; at += HALF)
            hits |= (uint64_t)equal32(load32(scores + from + at), best) << at;
        if (hits) return from + fd_lowest_bit(hits);
    }
}

#define BYTE_ROWS 4

INLINE void byte_tile(int32_t *out, const uint8_t *bytes, const int8_t *weights,
                      const int32_t *start, int n_in, int n_out, const int rows) {
    v32 sums[BYTE_ROWS][BYTE_VECTORS];
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < BYTE_VECTORS; v++) sums[r][v] = load32(start + v * HALF);
    for (size_t at = 0; at < (size_t)n_in; at += 4, weights += 4 * FD_BYTE_BLOCK) {
        v16 columns[BYTE_VECTORS];
        UNROLL for (int v = 0; v < BYTE_VECTORS; v++)
            columns[v] = load16((const int16_t *)weights + v * LANES);
        UNROLL for (int r = 0; r < rows; r++) {
            v16 four = splat_pair(bytes + r * (size_t)n_in + at);
            UNROLL for (int v = 0; v < BYTE_VECTORS; v++)
                sums[r][v] = add_byte_products(sums[r][v], four, columns[v]);
        }
    }
    UNROLL for (int r = 0; r < rows; r++)
        UNROLL for (int v = 0; v < BYTE_VECTORS; v++) store32(out + r * n_out + v * HALF, sums[r][v]);
}

TARGET static void multiply_bytes(int32_t *out, const uint8_t *bytes, const int8_t *weights,
                                  const int32_t *start, int n_rows, int n_in, int n_out) {
    for (int at = 0; at < n_out; at += BYTE_VECTORS * HALF) {
        int within = at % FD_BYTE_BLOCK;
        const int8_t *columns = weights + (size_t)(at - within) * n_in + 4 * within;
        for (int row = 0; row < n_rows; row += BYTE_ROWS) {
#define TILE(rows) \
    byte_tile(out + row * n_out + at, bytes + row * n_in, columns, start + at, n_in, n_out, rows)
            switch (n_rows - row) {
            case 1: TILE(1); break;
            case 2: TILE(2); break;
            case 3: TILE(3); break;
            default: TILE(BYTE_ROWS);
            }
        }
    }
}

#include "float_kernels.h"
