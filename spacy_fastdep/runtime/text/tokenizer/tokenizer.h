/* The learned tokenizer's native part. Saved models depend on every hash and feature in it. */
#ifndef FASTDEP_TOKENIZER_H
#define FASTDEP_TOKENIZER_H

#include <stddef.h>
#include <stdint.h>

#include "compiler.h"

/* These four are as in codes.py. */
enum Kind {
    LOWER, UPPER, LETTER, HAN, HIRAGANA, KATAKANA, UNSPACED, DIGIT,
    PUNCTUATION, DASH, OPENER, CLOSER, QUOTE, SYMBOL, EMOJI, EDGE, N_KINDS
};
enum Role {
    BASE, EXTEND, SILENT, JOINER, LINKER, CONSONANT, FLAG, PREPEND, PICTURE,
    JAMO_L, JAMO_V, JAMO_T, JAMO_LV, JAMO_LVT
};
enum Listed { AS_WORD = 1, AS_PREFIX = 2, AS_ENDING = 4, AS_ABBREVIATION = 8, AS_COMMON = 16 };
enum PairFlag { QUIET = 1, JOINABLE = 2 };

/* What happens at the gap before a cluster. CUT_WORD parts two words of one token. */
enum Verdict { KEEP, CUT_TOKEN, CUT_WORD, ASK };
/* Bits of a chunk's context, above 1 + the kind that follows it. */
enum { FOLLOWING = 31, OPENS = 32 };
enum { MAX_KEYS = 96, PADDING = 3, MAX_HASHED = 24, MAX_ENDING = 6, MAX_MATCHED = 10 };
/* Code points from here on share an entry with 15 neighbours. */
enum { FIRST_COARSE = 0x20000 };

/* A search reads a whole bucket, since a branch for each slot would often be mispredicted. */
enum { BUCKET_SIZE = 4 };

typedef struct {
    uint32_t keys[BUCKET_SIZE];   /* filled from the first; 0 in a free slot */
    uint32_t values[BUCKET_SIZE]; /* each is two int16, the first in its low half */
} Bucket;

typedef struct {
    Bucket *buckets; /* at least one is not full */
    uint32_t mask;
} Table;

typedef struct {
    const int32_t *characters; /* each is 256 * (folded - own code) + 16 * role + kind */
    const uint8_t *pairs;      /* N_KINDS by N_KINDS */
    Table weights, lexicon, expansions;
    uint8_t starts_ending[256]; /* whether a byte is the first of some rule's ending */
    int32_t longest_ending;     /* in bytes */
    int matches_words; /* for a language written without spaces */
    uint64_t powers[MAX_HASHED + 1];
} TokenizerModel;

/* A grapheme cluster. A chunk's clusters have PADDING edges on either side. */
typedef struct {
    uint64_t hash_before; /* of all the codes before it */
    int32_t offset;       /* in bytes */
    uint32_t code;        /* without case */
    int32_t run_start, run_end;
    uint16_t matches; /* the lengths of known words that end at, start at and span its gap */
    uint8_t kind, verdict;
} Cluster;

typedef struct {
    uint32_t code, folded;
    int size, kind, role;
} Character;

#define HASH_BASE 0x9E3779B97F4A7C15ULL

static inline uint64_t fd_mix(uint64_t hash, uint64_t value) {
    hash = (hash + value) * 0xD6E8FEB86659FD93ULL;
    return hash ^ hash >> 32;
}

static inline uint32_t fd_key(uint64_t hash) {
    uint32_t key = (uint32_t)((hash ^ hash >> 29) * HASH_BASE >> 32);
    return key + !key;
}

/* The key's values, or 0. */
static inline uint32_t fd_find(const Table *table, uint32_t key) {
    for (uint32_t at = key;; at++) {
        const Bucket *bucket = table->buckets + (at & table->mask);
        uint32_t values = 0;
        for (int i = 0; i < BUCKET_SIZE; i++)
            values |= bucket->values[i] & (0u - (bucket->keys[i] == key));
        if (!bucket->keys[BUCKET_SIZE - 1] || values) return values;
    }
}

static inline void fd_put(const Table *table, uint32_t key, uint32_t values) {
    for (size_t slot = (size_t)(key & table->mask) * BUCKET_SIZE;; slot++) {
        Bucket *bucket = table->buckets + (slot / BUCKET_SIZE & table->mask);
        size_t i = slot % BUCKET_SIZE;
        if (bucket->keys[i] && bucket->keys[i] != key) continue;
        bucket->keys[i] = key;
        bucket->values[i] = key ? values : 0;
        return;
    }
}

static inline Character fd_character(const TokenizerModel *model, const uint8_t *at,
                                     const uint8_t *end) {
    Character found = {at[0], 0, 1, 0, 0};
    if (at[0] >= 0xC0) {
        int size = 2 + (at[0] >= 0xE0) + (at[0] >= 0xF0);
        found.code &= 0x7F >> size;
        for (; found.size < size && found.size < end - at; found.size++)
            found.code = found.code << 6 | (at[found.size] & 0x3F);
        if (found.code > 0x10FFFF) found.code = 0xFFFD;
    }
    uint32_t row = found.code;
    if (row >= FIRST_COARSE) row = FIRST_COARSE + (row - FIRST_COARSE) / 16;
    int32_t entry = model->characters[row];
    found.kind = entry & 15;
    found.role = entry >> 4 & 15;
    found.folded = found.code + (uint32_t)(entry >> 8);
    return found;
}

static inline int fd_is_alphanumeric(int kind) { return kind <= DIGIT; }

/* Of the codes from `start` to `end`. A long stretch is known by its last ones. */
static inline uint64_t fd_hash(const TokenizerModel *model, const Cluster *clusters, int32_t start,
                               int32_t end) {
    int32_t length = end - start < MAX_HASHED ? end - start : MAX_HASHED;
    return clusters[end].hash_before - clusters[end - length].hash_before * model->powers[length];
}

static inline int fd_listed(const TokenizerModel *model, const Cluster *clusters, int32_t start,
                            int32_t end) {
    return (int)fd_find(&model->lexicon, fd_key(fd_hash(model, clusters, start, end)));
}

/* clusters.c. There must be room for `size` clusters and the padding. Gives their number. */
int32_t fd_read_clusters(const TokenizerModel *model, const uint8_t *text, int32_t size,
                         Cluster *clusters);
/* addresses.c */
void fd_protect_addresses(const TokenizerModel *model, const uint8_t *text, Cluster *clusters,
                          int32_t n);
/* gaps.c */
void fd_find_open_gaps(const TokenizerModel *model, const uint8_t *text, Cluster *clusters,
                       int32_t n);
int fd_gap_keys(const TokenizerModel *model, const Cluster *clusters, int32_t n, int32_t gap,
                int context, uint32_t *keys);
void fd_decide_gaps(const TokenizerModel *model, Cluster *clusters, int32_t n, int context);
/* neighbours.c. `spans` holds a text's n tokens. These give 0 keys where there is no question. */
int fd_join_keys(const TokenizerModel *model, const uint8_t *text, const int32_t *spans, int32_t n,
                 int32_t token, uint32_t *keys);
int fd_expansion_keys(const TokenizerModel *model, const uint8_t *text, const int32_t *spans,
                      int32_t n, int32_t token, uint32_t *keys, int32_t *rule);
uint32_t fd_expansion_key(const TokenizerModel *model, const uint8_t *text, int32_t size,
                          int is_ending);

static inline void fd_score(const TokenizerModel *model, const uint32_t *keys, int n_keys,
                            int32_t *scores) {
    int32_t first = 0, second = 0;
    for (int i = 0; i < n_keys; i++)
        fd_prefetch(model->weights.buckets + (keys[i] & model->weights.mask));
    for (int i = 0; i < n_keys; i++) {
        uint32_t values = fd_find(&model->weights, keys[i]);
        first += (int16_t)(values & 0xFFFF);
        second += (int16_t)(values >> 16);
    }
    scores[0] = first;
    scores[1] = second;
}

#endif
