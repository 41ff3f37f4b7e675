/* Web and e-mail addresses are single tokens, whatever a treebank holds. */
#include <string.h>

#include "tokenizer.h"

/* The longest part before an @, and the longest scheme. */
enum { MAX_MAILBOX = 64, MAX_SCHEME = 12 };
/* Endings that make a bare name a host. Those of countries are also words, so they need more. */
static const char *const DOMAINS[] = {"com", "org", "net", "edu", "gov", "mil", "info", "io", 0};
static const char *const BEFORE_COUNTRY[] = {"com", "org", "net", "edu", "gov", "co", "ac", 0};

typedef struct {
    const TokenizerModel *model;
    const uint8_t *text;
    Cluster *clusters;
    int32_t n;
} Chunk;

static int byte_at(const Chunk *chunk, int32_t i) {
    return i >= 0 && i < chunk->n ? chunk->text[chunk->clusters[i].offset] : 0;
}

static int is_among(const Chunk *chunk, int32_t i, const char *marks) {
    return byte_at(chunk, i) && strchr(marks, byte_at(chunk, i));
}

static int is_plain(const Chunk *chunk, int32_t i) {
    return chunk->clusters[i].kind <= UPPER || chunk->clusters[i].kind == DIGIT;
}

static int spells(const Chunk *chunk, int32_t start, const char *word) {
    for (; *word; word++, start++)
        if (start < 0 || start >= chunk->n || chunk->clusters[start].code != (uint32_t)*word)
            return 0;
    return 1;
}

static int is_one_of(const Chunk *chunk, int32_t start, int32_t end, const char *const *words) {
    for (; *words; words++)
        if ((int32_t)strlen(*words) == end - start && spells(chunk, start, *words)) return 1;
    return 0;
}

static int32_t label_end(const Chunk *chunk, int32_t at) {
    while (is_plain(chunk, at) || (is_among(chunk, at, "-_") && is_plain(chunk, at + 1))) at++;
    return at;
}

static int32_t path_end(const Chunk *chunk, int32_t start) {
    int32_t at = start, depth = 0;
    for (; at < chunk->n; at++) {
        int kind = chunk->clusters[at].kind, byte = byte_at(chunk, at);
        /* Without spaces, nothing but the script shows where an address ends. */
        int is_letter = is_plain(chunk, at) || (kind < DIGIT && !chunk->model->matches_words);
        if (byte > 126 ? !is_letter : byte < 33 || is_among(chunk, at, "<>\"`\\")) break;
        if (byte == '[' && is_among(chunk, at - 1, ".,;")) break;
        depth += (kind == OPENER) - (kind == CLOSER);
        if (depth < 0) break;
    }
    while (at > start && is_among(chunk, at - 1, ".,;:!?'*|([{")) at--;
    return at;
}

/* Gives the end of the dotted name at `start`, and in `known` the end of a host that it starts
 * with, or else `start`. */
static int32_t name_end(const Chunk *chunk, int32_t start, int32_t *known) {
    int32_t label = start, end = label_end(chunk, start);
    int is_lower = chunk->clusters[start].kind != UPPER;
    *known = start;
    while (byte_at(chunk, end) == '.' && is_plain(chunk, end + 1)) {
        int32_t next = end + 1, next_end = label_end(chunk, next);
        const Cluster *first = chunk->clusters + next;
        int is_country = next_end - next == 2 && first[0].kind == LOWER && first[1].kind == LOWER;
        int is_cased_so = first[0].kind == LOWER || (!is_lower && first[1].kind == UPPER);
        if ((is_cased_so && is_one_of(chunk, next, next_end, DOMAINS)) ||
            (is_country && ((byte_at(chunk, next_end) == '/' && end - label > 2) ||
                            (label > start && is_one_of(chunk, label, end, BEFORE_COUNTRY)))))
            *known = next_end;
        label = next, end = next_end;
    }
    return end;
}

static int32_t mailbox_start(const Chunk *chunk, int32_t at_sign, int32_t limit) {
    /* Archives hide part of a name, as in "ann...@example.org". */
    int32_t start = at_sign - 3 * (spells(chunk, at_sign - 3, "...") && at_sign - 3 > limit);
    if (!is_plain(chunk, start - 1)) start = at_sign;
    while (start > limit && at_sign - start < MAX_MAILBOX &&
           (is_plain(chunk, start - 1) ||
            (is_among(chunk, start - 1, "._%+-'") && is_plain(chunk, start - 2))))
        start--;
    return start - 7 >= limit && spells(chunk, start - 7, "mailto:") ? start - 7 : start;
}

/* Leaves out a sentence that follows with no space, as in "ann@example.org.Thanks". */
static int32_t mail_host_end(const Chunk *chunk, int32_t start) {
    int32_t known, end = name_end(chunk, start, &known);
    if (known > start && known < end && chunk->clusters[known + 1].kind == UPPER) return known;
    int has_dot = end > label_end(chunk, start);
    return has_dot && chunk->clusters[end - 1].kind != DIGIT ? end : start;
}

static int32_t protect(const Chunk *chunk, int32_t start, int32_t end) {
    for (int32_t i = start; i < end; i++) chunk->clusters[i].verdict = KEEP;
    chunk->clusters[start].verdict = chunk->clusters[end].verdict = CUT_TOKEN;
    return end;
}

void fd_protect_addresses(const TokenizerModel *model, const uint8_t *text, Cluster *clusters,
                          int32_t n) {
    const Chunk whole = {model, text, clusters, n}, *chunk = &whole;
    for (int32_t at = 0, done = 0; at < n;) {
        int32_t start, known, end = at + 1;
        if (is_plain(chunk, at)) {
            end = name_end(chunk, at, &known);
            if (spells(chunk, at, "www.") && end > at + 4) known = end;
            int has_port = byte_at(chunk, end) == ':' && clusters[end + 1].kind == DIGIT;
            if (known == end && (has_port || byte_at(chunk, end) == '/'))
                done = end = protect(chunk, at, path_end(chunk, end));
            else if (known > at && byte_at(chunk, end) != '@' &&
                     (known == end || clusters[known + 1].kind == UPPER))
                done = end = protect(chunk, at, known);
        } else if (spells(chunk, at, "://") && clusters[at - 1].kind <= UPPER) {
            start = clusters[at - 1].run_start;
            if (at - start > MAX_SCHEME) start = at - 4 - spells(chunk, at - 1, "s");
            if (start >= done) done = end = protect(chunk, start, path_end(chunk, at + 3));
        } else if (byte_at(chunk, at) == '@' && is_plain(chunk, at + 1)) {
            start = mailbox_start(chunk, at, done);
            known = mail_host_end(chunk, at + 1);
            if (start < at && known > at + 1) done = end = protect(chunk, start, known);
        }
        at = end;
    }
}
