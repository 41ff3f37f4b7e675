/* A chunk's grapheme clusters. One may be longer than in UAX 29, and is never shorter. */
#include "tokenizer.h"

static int continues(int previous, int role, int n_flags, int is_linked) {
    if (previous == PREPEND) return 1;
    switch (role) {
    case EXTEND: case SILENT: case JOINER: case LINKER: return 1;
    case CONSONANT: return is_linked;
    case FLAG: return n_flags % 2;
    case PICTURE: return previous == JOINER;
    case JAMO_L: case JAMO_LV: case JAMO_LVT: return previous == JAMO_L;
    case JAMO_V: return previous == JAMO_L || previous == JAMO_V || previous == JAMO_LV;
    case JAMO_T: return previous >= JAMO_V;
    default: return 0;
    }
}

/* A run is of one script's letters, of digits, or of one mark. */
static int share_run(const Cluster *left, const Cluster *right) {
    if (left->kind <= UPPER) return right->kind <= UPPER;
    return left->kind == right->kind && (left->kind <= DIGIT || left->code == right->code);
}

int32_t fd_read_clusters(const TokenizerModel *model, const uint8_t *text, int32_t size,
                         Cluster *clusters) {
    int32_t n = 0, n_flags = 0;
    int previous = BASE, is_linked = 0, is_unseen = 0;
    for (int32_t at = 0; at < size;) {
        Character next = fd_character(model, text + at, text + size);
        int is_silent = next.role == SILENT || next.role == JOINER;
        if (is_unseen) {
            /* A byte-order mark or the like goes with what follows it. */
            clusters[0].code = next.folded;
            clusters[0].kind = (uint8_t)next.kind;
            is_unseen = is_silent;
        } else if (!n || !(next.role | previous) ||
                   !continues(previous, next.role, n_flags, is_linked)) {
            is_unseen = !n && is_silent;
            clusters[n++] = (Cluster){0, at, next.folded, 0, 0, 0, (uint8_t)next.kind, KEEP};
        } else if (!is_silent) {
            clusters[n - 1].code = clusters[n - 1].code * 0x110003u + next.folded;
        }
        n_flags = next.role == FLAG ? n_flags + 1 : 0;
        is_linked = next.role == LINKER || (is_linked && (next.role == EXTEND || is_silent));
        previous = next.role;
        at += next.size;
    }
    uint64_t hash = 0;
    for (int i = 1; i <= PADDING; i++) clusters[-i] = (Cluster){0, 0, 0, 0, 0, 0, EDGE, KEEP};
    for (int32_t i = 0; i < n; i++) {
        clusters[i].hash_before = hash;
        hash = hash * HASH_BASE + clusters[i].code + 1;
        int goes_on = i && share_run(clusters + i - 1, clusters + i);
        clusters[i].run_start = goes_on ? clusters[i - 1].run_start : i;
    }
    for (int i = 0; i < PADDING; i++)
        clusters[n + i] = (Cluster){hash, size, 0, n, n, 0, EDGE, CUT_TOKEN};
    for (int32_t i = n - 1; i >= 0; i--)
        clusters[i].run_end = clusters[i + 1].run_start <= i ? clusters[i + 1].run_end : i + 1;
    return n;
}
