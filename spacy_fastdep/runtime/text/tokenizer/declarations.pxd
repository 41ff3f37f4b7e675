from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t


cdef extern from "tokenizer.h" nogil:
    enum:
        KEEP
        CUT_TOKEN
        CUT_WORD
        ASK
        N_KINDS
        EDGE
        OPENS
        JOINABLE
        MAX_KEYS
        PADDING
        BUCKET_SIZE
        MAX_HASHED
    const uint64_t HASH_BASE

    ctypedef struct Bucket:
        pass

    ctypedef struct Table:
        Bucket* buckets
        uint32_t mask

    ctypedef struct TokenizerModel:
        const int32_t* characters
        const uint8_t* pairs
        Table weights, lexicon, expansions
        uint8_t starts_ending[256]
        int32_t longest_ending
        bint matches_words
        uint64_t powers[MAX_HASHED + 1]

    ctypedef struct Cluster:
        int32_t offset, run_end
        uint8_t kind, verdict

    ctypedef struct Character:
        int kind

    uint32_t fd_key(uint64_t hash)
    void fd_put(const Table* table, uint32_t key, uint32_t values)
    Character fd_character(const TokenizerModel* model, const uint8_t* at, const uint8_t* end)
    uint64_t fd_hash(const TokenizerModel* model, const Cluster* clusters, int32_t a, int32_t b)
    void fd_score(const TokenizerModel* model, const uint32_t* keys, int n_keys, int32_t* scores)
    int32_t fd_read_clusters(const TokenizerModel*, const uint8_t*, int32_t, Cluster*)
    void fd_find_open_gaps(const TokenizerModel*, const uint8_t*, Cluster*, int32_t)
    int fd_gap_keys(const TokenizerModel*, const Cluster*, int32_t, int32_t, int, uint32_t*)
    void fd_decide_gaps(const TokenizerModel*, Cluster*, int32_t, int)
    int fd_join_keys(
        const TokenizerModel*, const uint8_t*, const int32_t*, int32_t, int32_t, uint32_t*
    )
    int fd_expansion_keys(
        const TokenizerModel*, const uint8_t*, const int32_t*, int32_t, int32_t, uint32_t*, int32_t*
    )
    uint32_t fd_expansion_key(const TokenizerModel*, const uint8_t*, int32_t, bint)
