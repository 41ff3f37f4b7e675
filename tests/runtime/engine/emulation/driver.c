/* Runs every kernel of the table KERNELS on arrays from standard input, case after case. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

static void *take(size_t bytes) {
    void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
    if (!memory || fread(memory, 1, bytes, stdin) != bytes) exit(1);
    return memory;
}

static void integer_case(int n_rows, int width, int n_classes) {
    int16_t *table = take(2 * (n_rows + 1) * width), *units = take(2 * width);
    uint32_t *offsets = take(4 * n_rows);
    int16_t *pair_weights = take(4 * width), *weights = take(2 * width * n_classes);
    int32_t *bias = take(4 * n_classes), *scores = take(4 * n_classes), results[3];
    for (int is_quartic = 0; is_quartic < 2; is_quartic++) {
        if (is_quartic) {
            KERNELS.quartic_layer(results, units, table, table, offsets, n_rows, pair_weights, width);
            KERNELS.score(scores, units, weights, bias, width, n_classes);
        } else {
            KERNELS.repeat_row(units, table, 1, width);
            KERNELS.sum_rows(units, units, table, offsets, n_rows, width);
            KERNELS.relu(units, width);
            KERNELS.score_sparse(scores, units, weights, bias, width, n_classes);
            KERNELS.dot_pair(results, units, pair_weights, width);
        }
        results[2] = KERNELS.argmax(scores, n_classes);
        fwrite(units, 2, width, stdout);
        fwrite(scores, 4, n_classes, stdout);
        fwrite(results, 4, 3, stdout);
    }
    int16_t *relu = take(2 * width);
    int32_t *others = take(4 * n_classes);
    KERNELS.score_twice(others, scores, units, relu, weights, bias, width, n_classes);
    fwrite(scores, 4, n_classes, stdout);
    fwrite(others, 4, n_classes, stdout);
    int16_t *by_class = take(2 * width * n_classes);
    uint16_t *listed = take(2 * n_classes / 2);
    results[0] = KERNELS.best_listed(units, by_class, bias, listed, n_classes / 2, width);
    fwrite(results, 4, 1, stdout);
}

static void byte_case(int n_rows, int n_in, int n_out) {
    uint8_t *bytes = take(n_rows * n_in), *state = take(n_out / 4);
    int8_t *weights = take(n_in * n_out);
    int32_t *start = take(4 * n_out), *sums = take(4 * n_rows * n_out);
    float *scales = take(4 * n_out), *bias = take(4 * n_out), *cells = take(n_out);
    int16_t *rows = take(2 * n_out);
    KERNELS.multiply_bytes(sums, bytes, weights, start, n_rows, n_in, n_out);
    for (int row = 0; row < n_rows; row++) {
        KERNELS.lstm_cell(state, cells, sums + row * n_out, scales, bias, rows, n_out / 4);
        fwrite(state, 1, n_out / 4, stdout);
        KERNELS.narrow(rows, sums + row * n_out, scales, bias, n_out);
        fwrite(rows, 2, n_out, stdout);
    }
    fwrite(sums, 4, n_rows * n_out, stdout);
    fwrite(cells, 1, n_out, stdout);
}

static void float_case(int activation, int width, int n_out) {
    int16_t *units = take(2 * width);
    float *steps = take(4 * width), *floats = take(4 * width);
    float *weights = take(4 * width * n_out), *bias = take(4 * n_out), *out = take(4 * n_out);
    KERNELS.widen(floats, units, steps, width);
    KERNELS.activate(floats, width, activation);
    KERNELS.affine(out, floats, weights, bias, width, n_out);
    fwrite(out, 4, n_out, stdout);
}

int main(void) {
    void (*const cases[])(int, int, int) = {integer_case, byte_case, float_case};
    int32_t header[4];
    while (fread(header, sizeof header, 1, stdin)) cases[header[0]](header[1], header[2], header[3]);
    return 0;
}
