/* Questions that a token's neighbours settle: is "20 000" one word, and is this "des" two? */
#include "tokenizer.h"

enum { REACH = 2, N_ENDINGS = 4, MAX_SHAPE = 6 };

typedef struct {
    uint64_t text, shape, first_kind, last_kind;
    uint64_t endings[N_ENDINGS]; /* the last 1 to 4 characters */
} Summary;

static Summary summarize(const TokenizerModel *model, const uint8_t *at, const uint8_t *end) {
    Summary found = {0};
    for (int length = 0; at < end; length++) {
        Character next = fd_character(model, at, end);
        found.text = fd_mix(found.text, next.folded + 1);
        for (int i = N_ENDINGS - 1; i > 0; i--)
            found.endings[i] = fd_mix(found.endings[i - 1], next.folded + 1);
        found.endings[0] = fd_mix(0, next.folded + 1);
        if (length < MAX_SHAPE) found.shape = found.shape * 32 + next.kind + 1;
        if (!length) found.first_kind = next.kind + 1;
        found.last_kind = next.kind + 1;
        at += next.size;
    }
    return found;
}

static void summarize_around(const TokenizerModel *model, const uint8_t *text,
                             const int32_t *spans, int32_t n, int32_t token, Summary *near) {
    for (int64_t i = token - REACH; i <= token + REACH; i++)
        near[i - token] = i < 0 || i >= n
                              ? (Summary){0}
                              : summarize(model, text + spans[2 * i], text + spans[2 * i + 1]);
}

#define ADD(number, a, b) (*keys++ = fd_key(fd_mix(fd_mix(fd_mix(seed, number), a), b)))

/* For the whitespace before `token`. */
int fd_join_keys(const TokenizerModel *model, const uint8_t *text, const int32_t *spans, int32_t n,
                 int32_t token, uint32_t *keys) {
    const int32_t *own = spans + 2 * (size_t)token;
    if (!token || own[-1] == own[0]) return 0;
    const uint8_t *last = text + own[-1] - 1;
    while (last > text + own[-2] && (*last & 0xC0) == 0x80) last--;
    int left = fd_character(model, last, text + own[-1]).kind;
    int right = fd_character(model, text + own[0], text + own[1]).kind;
    if (!(model->pairs[left * N_KINDS + right] & JOINABLE)) return 0;

    const uint32_t *first = keys;
    const uint64_t seed = 1;
    Summary summaries[2 * REACH + 1], *near = summaries + REACH;
    summarize_around(model, text, spans, n, token, near);
    ADD(1, left, right);
    ADD(2, near[-1].shape, near[0].shape);
    ADD(3, near[-1].text, near[0].text);
    ADD(4, near[-1].shape, 0);
    ADD(5, near[0].shape, 0);
    ADD(6, near[-1].text, right);
    ADD(7, near[0].text, left);
    ADD(8, near[-2].text, near[-1].text);
    ADD(9, near[0].text, near[1].text);
    return (int)(keys - first);
}

uint32_t fd_expansion_key(const TokenizerModel *model, const uint8_t *text, int32_t size,
                          int is_ending) {
    /* Mixed, since a bare 1 would add to the first code, and make the ending "-a" the token ".a". */
    uint64_t hash = fd_mix(0, is_ending);
    for (const uint8_t *end = text + size; text < end;) {
        Character next = fd_character(model, text, end);
        hash = fd_mix(hash, next.folded + 1);
        text += next.size;
    }
    return fd_key(hash);
}

/* A rule is for a whole token or, as with Portuguese "-se", for its longest ending that has one. */
static int32_t rule_for(const TokenizerModel *model, const uint8_t *text, int32_t size) {
    int32_t rule = (int32_t)fd_find(&model->expansions, fd_expansion_key(model, text, size, 0));
    int32_t at = size > model->longest_ending ? size - model->longest_ending : 1;
    for (; !rule && at < size - 1; at++) {
        if (!model->starts_ending[text[at]]) continue;
        uint32_t key = fd_expansion_key(model, text + at, size - at, 1);
        rule = (int32_t)fd_find(&model->expansions, key);
    }
    return rule;
}

int fd_expansion_keys(const TokenizerModel *model, const uint8_t *text, const int32_t *spans,
                      int32_t n, int32_t token, uint32_t *keys, int32_t *rule) {
    const int32_t *own = spans + 2 * (size_t)token;
    if (!(*rule = rule_for(model, text + own[0], own[1] - own[0]))) return 0;

    /* No feature is shared by two rules, so one that training never saw refused always applies. */
    const uint32_t *first = keys;
    const uint64_t seed = fd_mix(2, *rule);
    Summary summaries[2 * REACH + 1], *near = summaries + REACH;
    summarize_around(model, text, spans, n, token, near);
    ADD(1, 0, 0);
    ADD(2, near[0].first_kind, near[0].last_kind);
    ADD(3, near[-1].first_kind, near[-1].last_kind);
    ADD(4, near[1].first_kind, near[1].last_kind);
    ADD(5, near[-1].text, 0);
    ADD(6, near[1].text, 0);
    ADD(7, near[-2].text, 0);
    ADD(8, near[-2].text, near[-1].endings[0]);
    ADD(9, near[-1].shape, 0);
    for (int i = 0; i < N_ENDINGS; i++) ADD(10 + i, near[-1].endings[i], 0);
    for (int i = 0; i < 2; i++) ADD(14 + i, near[1].endings[i], 0);
    ADD(16, near[-2].shape, 0);
    ADD(17, near[2].text, 0);
    return (int)(keys - first);
}
