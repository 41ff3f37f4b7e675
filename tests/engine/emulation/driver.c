/* Runs every kernel of the table KERNELS on arrays from standard input, case after case. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

static void *take(size_t bytes) {
    void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
    if (!memory || fread(memory, 1, bytes, stdin) != bytes) exit(1);
    return memory;
}

int main(void) {
    int32_t sizes[3];
    while (fread(sizes, sizeof sizes, 1, stdin)) {
        int n_rows = sizes[0], width = sizes[1], n_classes = sizes[2];
        int16_t *table = take(2 * (n_rows + 1) * width), *units = take(2 * width);
        uint32_t *offsets = take(4 * n_rows);
        int16_t *pair_weights = take(4 * width), *weights = take(2 * width * n_classes);
        int32_t *bias = take(4 * n_classes), *scores = take(4 * n_classes), results[3];
        for (int is_quartic = 0; is_quartic < 2; is_quartic++) {
            KERNELS.sum_rows(units, table, table, offsets, n_rows, width);
            (is_quartic ? KERNELS.quartic : KERNELS.relu)(units, width);
            (is_quartic ? KERNELS.score : KERNELS.score_sparse)(scores, units, weights, bias, width, n_classes);
            KERNELS.dot_pair(results, units, pair_weights, width);
            results[2] = KERNELS.argmax(scores, n_classes);
            fwrite(units, 2, width, stdout);
            fwrite(scores, 4, n_classes, stdout);
            fwrite(results, 4, 3, stdout);
        }
    }
    return 0;
}
