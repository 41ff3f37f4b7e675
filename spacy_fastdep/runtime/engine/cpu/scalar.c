/* Plain C, for any CPU. */
#include "kernels.h"

static void sum_rows(int16_t *out, const int16_t *start, const int16_t *table,
                     const uint32_t *offsets, int n_rows, int width) {
    uint16_t *sums = (uint16_t *)out; /* unsigned, so that wrapping is defined */
    for (int unit = 0; unit < width; unit++) sums[unit] = (uint16_t)start[unit];
    for (int i = 0; i < n_rows; i++) {
        const int16_t *row = table + offsets[i];
        for (int unit = 0; unit < width; unit++) sums[unit] = (uint16_t)(sums[unit] + row[unit]);
    }
}

static void relu(int16_t *units, int width) {
    for (int unit = 0; unit < width; unit++) units[unit] = units[unit] > 0 ? units[unit] : 0;
}

static void quartic(int16_t *units, int width) {
    for (int unit = 0; unit < width; unit++) {
        int32_t value = units[unit] < 0 ? -units[unit] : units[unit];
        value = 4 * (value < FD_QUARTIC_LIMIT ? value : FD_QUARTIC_LIMIT);
        value = (value * value + 16384) >> 15;
        units[unit] = (int16_t)((value * value + 16384) >> 15);
    }
}

static void dot_pair(int32_t *out, const int16_t *units, const int16_t *weights, int width) {
    int32_t first = 0, second = 0;
    for (int unit = 0; unit < width; unit++) {
        first += units[unit] * weights[unit];
        second += units[unit] * weights[width + unit];
    }
    out[0] = first;
    out[1] = second;
}

static void repeat_row(int16_t *out, const int16_t *row, int n_rows, int width) {
    for (int i = 0; i < n_rows; i++) memcpy(out + i * width, row, width * sizeof *row);
}

static void quartic_layer(int32_t *pair, int16_t *units, const int16_t *start, const int16_t *table,
                          const uint32_t *offsets, int n_rows, const int16_t *weights, int width) {
    sum_rows(units, start, table, offsets, n_rows, width);
    quartic(units, width);
    dot_pair(pair, units, weights, width);
}

static void score(int32_t *out, const int16_t *units, const int16_t *weights,
                  const int32_t *bias, int width, int n_classes) {
    for (int i = 0; i < n_classes; i++) out[i] = bias[i];
    for (int unit = 0; unit < width; unit += 2, weights += 2 * n_classes) {
        int16_t even = units[unit], odd = units[unit + 1];
        if (!even && !odd) continue;
        for (int i = 0; i < n_classes; i++)
            out[i] += even * weights[2 * i] + odd * weights[2 * i + 1];
    }
}

static void score_twice(int32_t *out, int32_t *other_out, const int16_t *units,
                        const int16_t *other_units, const int16_t *weights, const int32_t *bias,
                        int width, int n_classes) {
    score(out, units, weights, bias, width, n_classes);
    score(other_out, other_units, weights, bias, width, n_classes);
}

static int best_listed(const int16_t *units, const int16_t *weights, const int32_t *bias,
                       const uint16_t *classes, int count, int width) {
    int64_t best = INT64_MIN;
    for (int i = 0; i < count; i++) {
        const int16_t *row = weights + (size_t)classes[i] * (size_t)width;
        int32_t sum = bias[classes[i]];
        for (int unit = 0; unit < width; unit++) sum += units[unit] * row[unit];
        if (fd_choice(sum, classes[i]) > best) best = fd_choice(sum, classes[i]);
    }
    return fd_chosen(best);
}

static int argmax(const int32_t *scores, int n_classes) {
    int best = 0;
    for (int i = 1; i < n_classes; i++)
        if (scores[i] > scores[best]) best = i;
    return best;
}

static void multiply_bytes(int32_t *out, const uint8_t *bytes, const int8_t *weights,
                           const int32_t *start, int n_rows, int n_in, int n_out) {
    for (int row = 0; row < n_rows; row++, out += n_out, bytes += n_in) {
        const int8_t *w = weights;
        for (int i = 0; i < n_out; i++) out[i] = start[i];
        for (int block = 0; block < n_out; block += FD_BYTE_BLOCK)
            for (const uint8_t *x = bytes; x < bytes + n_in; x += 4)
                for (int i = block; i < block + FD_BYTE_BLOCK; i++, w += 4)
                    out[i] += x[0] * w[0] + x[1] * w[1] + x[2] * w[2] + x[3] * w[3];
    }
}

#define TARGET
#define score_sparse score
#include "float_kernels.h"

const fd_kernels fd_scalar = KERNEL_TABLE("scalar");
