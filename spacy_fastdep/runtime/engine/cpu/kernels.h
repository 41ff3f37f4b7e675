/* The engine's arithmetic, behind one table of functions per instruction set.
 *
 * Every implementation gives identical results. Widths are multiples of 32, class counts
 * are multiples of 16, and vectors are 64-byte aligned. The caller's weights are scaled so
 * that no 32-bit sum overflows. */
#ifndef FASTDEP_KERNELS_H
#define FASTDEP_KERNELS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "compiler.h"

#define FD_QUARTIC_LIMIT 8191
#define FD_GATE_STEP (1.0f / 1024)
#define FD_BYTE_BLOCK 64
#define FD_MAX_CELLS 1024
#define FD_SCAN_SLOTS 4
#define FD_TURN 32
#define FD_LISTED 4
#define FD_TILE_ROWS 4
#define FD_TILE_COLUMNS 16

/* In the order of ACTIVATIONS in storage/settings.py. */
enum {
    FD_IDENTITY, FD_QUADRATIC, FD_CUBIC, FD_QUARTIC, FD_QUINTIC, FD_SEXTIC,
    FD_RELU, FD_TANH, FD_SIGMOID, FD_TANH_CUBE
};

/* Two neighbouring units, or four bytes, as one 32-bit lane. */
static inline int32_t fd_pair_bits(const void *pair) {
    int32_t bits;
    memcpy(&bits, pair, sizeof bits);
    return bits;
}

/* A score and its class in one number, so that the greatest is the best. */
static inline int64_t fd_choice(int32_t score, int index) { return score * (int64_t)65536 - index; }
static inline int fd_chosen(int64_t choice) { return (int)(-choice & 65535); }

typedef struct {
    const char *name;
    /* out = start + the rows that begin at table + offsets[i], wrapping at 16 bits. */
    void (*sum_rows)(int16_t *out, const int16_t *start, const int16_t *table,
                     const uint32_t *offsets, int n_rows, int width);
    void (*relu)(int16_t *units, int width);
    /* out[n_rows][width] = row */
    void (*repeat_row)(int16_t *out, const int16_t *row, int n_rows, int width);
    /* sum_rows, the quartic and dot_pair in one. The quartic of x is four times
     * min(|x|, FD_QUARTIC_LIMIT), squared twice in rounded Q15. */
    void (*quartic_layer)(int32_t *pair, int16_t *units, const int16_t *start, const int16_t *table,
                          const uint32_t *offsets, int n_rows, const int16_t *weights, int width);
    /* The products of units with weights[2][width]. */
    void (*dot_pair)(int32_t *out, const int16_t *units, const int16_t *weights, int width);
    /* out = bias + units . weights, with weights laid out as [width / 2][n_classes][2]. */
    void (*score)(int32_t *out, const int16_t *units, const int16_t *weights,
                  const int32_t *bias, int width, int n_classes);
    /* The same, but quicker where most units are zero. */
    void (*score_sparse)(int32_t *out, const int16_t *units, const int16_t *weights,
                         const int32_t *bias, int width, int n_classes);
    /* `score` for two sets of units, in one pass over the weights. */
    void (*score_twice)(int32_t *out, int32_t *other_out, const int16_t *units,
                        const int16_t *other_units, const int16_t *weights, const int32_t *bias,
                        int width, int n_classes);
    /* Of the listed classes, the one whose score is greatest, with weights laid out as
     * [n_classes][width]. A tie goes to the lower. The count is a multiple of FD_LISTED. */
    int (*best_listed)(const int16_t *units, const int16_t *weights, const int32_t *bias,
                       const uint16_t *classes, int count, int width);
    /* The first index of the greatest score. */
    int (*argmax)(const int32_t *scores, int n_classes);
    /* out[n_rows][n_out] = start + bytes[n_rows][n_in] . weights. The weights are within 63,
     * and laid out as [n_out / FD_BYTE_BLOCK][n_in / 4][FD_BYTE_BLOCK][4]. */
    void (*multiply_bytes)(int32_t *out, const uint8_t *bytes, const int8_t *weights,
                           const int32_t *start, int n_rows, int n_in, int n_out);
    /* One sentence's states in both directions, out[n_words][2][width], as 128 + 64 * the state.
     * gates[n_words][2][2][width] holds, for each direction, how much to take in, and what. */
    void (*scan)(uint8_t *out, const int16_t *gates, int n_words, int width);
    /* units += values * gains, in rounded Q15 */
    void (*add_scaled)(int16_t *units, const int16_t *values, const int16_t *gains, int width);
    /* out[slot][i] = (values + extra)[(i + FD_TURN * slot) % width] * gains[slot][i], likewise */
    void (*spread)(int16_t *out, const int16_t *values, const int16_t *extra, const int16_t *gains,
                   int width);

    /* out = units * steps */
    void (*widen)(float *out, const int16_t *units, const float *steps, int width);
    void (*activate)(float *units, int width, int activation);
    /* out = bias + units . weights[width][n_out], added in the order of the units. */
    void (*affine)(float *out, const float *units, const float *weights, const float *bias,
                   int width, int n_out);
    /* out = sums * scales + bias, clamped and rounded. */
    void (*narrow)(int16_t *out, const int32_t *sums, const float *scales, const float *bias,
                   int width);
    /* One step of `width` cells: a multiple of 16, up to FD_MAX_CELLS. The gates, in the order
     * input, forget, output, candidate, are sums * scales + bias + rows * FD_GATE_STEP.
     * out = 128 + 127 * the state. */
    void (*lstm_cell)(uint8_t *out, float *cells, const int32_t *sums, const float *scales,
                      const float *bias, const int16_t *rows, int width);
    /* For building tables: out[n_rows][n_out] = vectors[n_rows][n_in] . matrix, clamped and rounded.
     * n_rows is a multiple of FD_TILE_ROWS, and the matrix is laid out as
     * [n_out / FD_TILE_COLUMNS][n_in][FD_TILE_COLUMNS]. */
    void (*multiply_out)(int16_t *out, const double *vectors, const double *matrix, int n_rows,
                         int n_in, int n_out);
} fd_kernels;

extern const fd_kernels fd_scalar, fd_avx2, fd_avx512, fd_avx512vnni, fd_neon;

/* The kernels that this CPU can run, fastest first; NULL past the last. */
const fd_kernels *fd_supported(int rank);

#endif
