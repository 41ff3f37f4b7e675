/* The float kernels, as plain loops that the compiler vectorises for each TARGET.
 *
 * Each value is a fixed sequence of IEEE operations, so the vector width changes nothing.
 * That needs -ffp-contract=off: a fused multiply-add rounds differently. */

#define FLOAT_BLOCK 64

/* NaN becomes the lower limit. */
TARGET static inline float clamp(float x, float limit) {
    x = x > -limit ? x : -limit;
    return x < limit ? x : limit;
}

/* Lambert's continued fraction, cut at seven terms: within 1e-4, and never past 1. The limit is
 * read at run time, or GCC works the clamped cases out apart and has to blend them in. */
static const volatile float TANH_LIMIT = 4.97f;

TARGET static inline float tanh_within(float x, float limit) {
    x = clamp(x, limit);
    float s = x * x;
    return x * (((s + 378.0f) * s + 17325.0f) * s + 135135.0f) /
           (((28.0f * s + 3150.0f) * s + 62370.0f) * s + 135135.0f);
}

#define fast_tanh(x) tanh_within(x, limit)
#define fast_sigmoid(x) (0.5f + 0.5f * fast_tanh(0.5f * (x)))

TARGET static void widen(float *restrict out, const int16_t *units, const float *steps, int width) {
    for (int i = 0; i < width; i++) out[i] = units[i] * steps[i];
}

#define EACH(expression)              \
    for (int i = 0; i < width; i++) { \
        float x = units[i];           \
        units[i] = expression;        \
    }                                 \
    break

TARGET static void activate(float *units, int width, int activation) {
    const float limit = TANH_LIMIT;
    switch (activation) {
    case FD_QUADRATIC: EACH(x * x);
    case FD_CUBIC: EACH(x * x * x);
    case FD_QUARTIC: EACH(x * x * x * x);
    case FD_QUINTIC: EACH(x * x * x * x * x);
    case FD_SEXTIC: EACH(x * x * x * x * x * x);
    case FD_RELU: EACH(x > 0 ? x : 0);
    case FD_TANH: EACH(fast_tanh(x));
    case FD_SIGMOID: EACH(fast_sigmoid(x));
    case FD_TANH_CUBE: EACH(fast_tanh(x * x * x + x));
    }
}

TARGET static inline void affine_block(float *out, const float *units, const float *weights,
                                       const float *bias, int width, int n_out, const int count) {
    float sums[FLOAT_BLOCK];
    for (int i = 0; i < count; i++) sums[i] = bias[i];
    for (int unit = 0; unit < width; unit++, weights += n_out)
        for (int i = 0; i < count; i++) sums[i] += units[unit] * weights[i];
    for (int i = 0; i < count; i++) out[i] = sums[i];
}

TARGET static void affine(float *out, const float *units, const float *weights, const float *bias,
                          int width, int n_out) {
    int at = 0;
    for (; at + FLOAT_BLOCK <= n_out; at += FLOAT_BLOCK)
        affine_block(out + at, units, weights + at, bias + at, width, n_out, FLOAT_BLOCK);
    for (; at < n_out; at += 16)
        affine_block(out + at, units, weights + at, bias + at, width, n_out, 16);
}

TARGET static void narrow(int16_t *restrict out, const int32_t *sums, const float *scales,
                          const float *bias, int width) {
    for (int i = 0; i < width; i++) {
        float value = clamp((float)sums[i] * scales[i] + bias[i], 32767.0f);
        out[i] = (int16_t)((int32_t)(value + 32768.5f) - 32768);
    }
}

/* Each loop keeps to one size of value where it can. One that mixed them would take 64 at a
 * time, and leave the rest of a width such as 112 to slower code. */
TARGET static void lstm_cell(uint8_t *restrict out, float *restrict cells, const int32_t *sums,
                             const float *scales, const float *bias, const int16_t *rows,
                             int width) {
    const float limit = TANH_LIMIT;
    const size_t n = (size_t)width & ~(size_t)15;
    float gates[4 * FD_MAX_CELLS];
    int32_t states[FD_MAX_CELLS];
    for (size_t i = 0; i < 4 * n; i++)
        gates[i] = (float)sums[i] * scales[i] + bias[i] + rows[i] * FD_GATE_STEP;
    for (size_t i = 0; i < n; i++)
        cells[i] = fast_sigmoid(gates[n + i]) * cells[i] +
                   fast_sigmoid(gates[i]) * fast_tanh(gates[3 * n + i]);
    for (size_t i = 0; i < n; i++)
        states[i] =
            (int32_t)(fast_sigmoid(gates[2 * n + i]) * fast_tanh(cells[i]) * 127.0f + 128.5f);
    for (size_t at = 0; at < n; at += 16)
        for (size_t i = at; i < at + 16; i++) out[i] = (uint8_t)states[i];
}

/* Adding this leaves no bits for a fraction, so it rounds to even, as rint does. */
#define ROUNDER 6755399441055744.0
static const volatile double ROW_LIMIT = 32767; /* as TANH_LIMIT */

/* Left to itself, GCC would vectorise across the inputs, which is many times slower. */
#if defined(__GNUC__) && defined(LANES)
typedef double doubles __attribute__((vector_size(2 * LANES), aligned(8), may_alias));
#elif defined(__GNUC__)
typedef double doubles __attribute__((vector_size(16), aligned(8), may_alias));
#else
typedef double doubles;
#endif
enum { TILE_VECTORS = FD_TILE_COLUMNS * sizeof(double) / sizeof(doubles) };

/* Two vectors of each row at a time, so that the sums stay in registers. */
TARGET static inline void multiply_tile(doubles *restrict out, const double *vectors,
                                        const doubles *matrix, size_t n_in) {
    for (int first = 0; first < TILE_VECTORS; first += 2) {
        doubles sums[2 * FD_TILE_ROWS];
        for (int i = 0; i < 2 * FD_TILE_ROWS; i++) sums[i] = (doubles){0};
        for (size_t input = 0; input < n_in; input++)
            for (int row = 0; row < FD_TILE_ROWS; row++)
                for (int i = 0; i < 2; i++)
                    sums[2 * row + i] +=
                        vectors[row * n_in + input] * matrix[input * TILE_VECTORS + first + i];
        for (int row = 0; row < FD_TILE_ROWS; row++)
            for (int i = 0; i < 2; i++) out[row * TILE_VECTORS + first + i] = sums[2 * row + i];
    }
}

TARGET static void multiply_out(int16_t *restrict out, const double *vectors, const double *matrix,
                                int n_rows, int n_in, int n_out) {
    const double limit = ROW_LIMIT;
    double sums[FD_TILE_ROWS * FD_TILE_COLUMNS];
    int16_t rounded[FD_TILE_ROWS * FD_TILE_COLUMNS];
    for (size_t column = 0; column < (size_t)n_out; column += FD_TILE_COLUMNS)
        for (size_t row = 0; row < (size_t)n_rows; row += FD_TILE_ROWS) {
            const doubles *columns = (const doubles *)(matrix + column * n_in);
            multiply_tile((doubles *)sums, vectors + row * n_in, columns, n_in);
            for (int i = 0; i < FD_TILE_ROWS * FD_TILE_COLUMNS; i++) {
                double sum = sums[i] > -limit ? sums[i] : -limit;
                rounded[i] = (int16_t)(int32_t)((sum < limit ? sum : limit) + ROUNDER - ROUNDER);
            }
            for (int i = 0; i < FD_TILE_ROWS; i++)
                memcpy(out + (row + i) * n_out + column, rounded + i * FD_TILE_COLUMNS,
                       FD_TILE_COLUMNS * sizeof(int16_t));
        }
}

#include "scan_kernels.h"

#define KERNEL_TABLE(name)                                                                       \
    {name, sum_rows, relu, repeat_row, quartic_layer, dot_pair, score, score_sparse, score_twice, \
     best_listed, argmax, multiply_bytes, scan, add_scaled, spread, widen, activate, affine,     \
     narrow, lstm_cell, multiply_out}
