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

static int argmax(const int32_t *scores, int n_classes) {
    int best = 0;
    for (int i = 1; i < n_classes; i++)
        if (scores[i] > scores[best]) best = i;
    return best;
}

const fd_kernels fd_scalar = {"scalar", sum_rows, relu, quartic, dot_pair, score, score, argmax};
