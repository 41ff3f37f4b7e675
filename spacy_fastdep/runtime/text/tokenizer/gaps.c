/* Which gaps between a chunk's clusters are cuts: a linear classifier over hashed features. */
#include "tokenizer.h"

/* Words from this length on share a bit of `Cluster.matches`. */
enum { N_LENGTHS = 5 };
/* A longer stretch of letters and digits, with some of each, is a code such as a checksum. */
enum { MAX_MIXED = 20 };

static void protect_codes(Cluster *clusters, int32_t n) {
    for (int32_t start = 0, end; start < n; start = end + 1) {
        int has_digit = 0;
        for (end = start; clusters[end].kind <= UPPER || clusters[end].kind == DIGIT; end++)
            has_digit |= clusters[end].kind == DIGIT;
        if (has_digit && end - start > MAX_MIXED)
            while (++start < end) clusters[start].verdict = KEEP;
    }
}

static void match_words(const TokenizerModel *model, Cluster *clusters, int32_t n) {
    for (int32_t start = 0; start < n; start++) {
        int listed = AS_PREFIX;
        for (int length = 1; listed & AS_PREFIX && length <= MAX_MATCHED && start + length <= n;
             length++) {
            listed = fd_listed(model, clusters, start, start + length);
            if (!(listed & AS_WORD)) continue;
            int bit = 1 << ((length < N_LENGTHS ? length : N_LENGTHS) - 1);
            clusters[start + length].matches |= bit;
            clusters[start].matches |= bit << N_LENGTHS;
            for (int i = 1; i < length; i++) clusters[start + i].matches |= bit << 2 * N_LENGTHS;
        }
    }
}

/* Most gaps lie between letters that are seldom parted, and are asked about only before an ending
 * that has been seen as a word, such as the "nt" of "dont". */
void fd_find_open_gaps(const TokenizerModel *model, const uint8_t *text, Cluster *clusters,
                       int32_t n) {
    int has_marks = 0;
    for (int32_t gap = 1; gap < n; gap++) {
        Cluster *right = clusters + gap;
        if (right[-1].kind == EMOJI || right->kind == EMOJI)
            right->verdict = CUT_TOKEN;
        else if (!(model->pairs[right[-1].kind * N_KINDS + right->kind] & QUIET) ||
                 (right->run_end - gap <= MAX_ENDING &&
                  fd_listed(model, clusters, gap, right->run_end) & AS_ENDING))
            right->verdict = ASK;
        has_marks |= gap < n - 1 && (right->code == '.' || right->code == ':');
    }
    clusters[0].verdict = CUT_TOKEN;
    if (n > MAX_MIXED) protect_codes(clusters, n);
    if (has_marks) fd_protect_addresses(model, text, clusters, n);
    if (model->matches_words) match_words(model, clusters, n);
}

static uint64_t shape_of(const Cluster *cluster) {
    return fd_is_alphanumeric(cluster->kind) ? cluster->kind : N_KINDS + (uint64_t)cluster->code;
}

/* The first and last shapes of a run or part of one, and then its length up to `longest`. */
static uint64_t run_shape(const Cluster *clusters, int32_t start, int32_t end, int32_t longest) {
    if (start == end) return 0;
    int32_t length = end - start < longest ? end - start : longest;
    return (shape_of(clusters + start) * N_KINDS + clusters[end - 1].kind) * 8 + length;
}

static uint64_t two(uint64_t a, uint64_t b) { return fd_mix(fd_mix(0, a), b); }
static uint64_t three(uint64_t a, uint64_t b, uint64_t c) { return fd_mix(two(a, b), c); }

/* Each feature has a number of its own, which saved models depend on. */
#define ADD(number, value) (*keys++ = fd_key((value) + (number) * 0xA0761D6478BD642FULL))
#define TEXT(start, end) fd_hash(model, clusters, start, end)
#define LISTED(start, end) \
    ((uint64_t)fd_listed(model, clusters, start, end) & (AS_WORD | AS_ABBREVIATION | AS_COMMON))

static uint32_t *add_ngrams(const Cluster *right, uint32_t *keys) {
    uint64_t codes[6], shapes[6], pairs[5], shape_pairs[5];
    for (int i = 0; i < 6; i++) codes[i] = right[i - 3].code, shapes[i] = shape_of(right + i - 3);
    for (int i = 0; i < 5; i++) {
        pairs[i] = two(codes[i], codes[i + 1]);
        shape_pairs[i] = two(shapes[i], shapes[i + 1]);
        ADD(1 + i, pairs[i]);
    }
    for (int i = 0; i < 4; i++) {
        ADD(6 + i, codes[1 + i]);
        ADD(10 + i, fd_mix(pairs[i], codes[i + 2]));
        ADD(14 + i, fd_mix(shape_pairs[i], shapes[i + 2]));
    }
    ADD(18, shape_pairs[2]);
    ADD(19, two(shape_pairs[1], shape_pairs[3]));
    ADD(20, two(right[-1].kind, right->kind));
    ADD(21, three(fd_is_alphanumeric(right[-1].kind), fd_is_alphanumeric(right->kind),
                  codes[2] == codes[3]));
    ADD(22, two(codes[2], shapes[3]));
    ADD(23, two(shapes[2], codes[3]));
    return keys;
}

static uint32_t *add_matches(const Cluster *right, uint32_t *keys) {
    uint64_t kinds = two(right[-1].kind, right->kind);
    for (int bit = 0; bit < 3 * N_LENGTHS; bit++)
        if (right->matches >> bit & 1) ADD(24, (uint64_t)bit);
    ADD(25, (uint64_t)right->matches);
    for (int part = 0; part < 3; part++)
        ADD(26 + part, fd_mix(kinds, right->matches >> part * N_LENGTHS & ((1 << N_LENGTHS) - 1)));
    return keys;
}

int fd_gap_keys(const TokenizerModel *model, const Cluster *clusters, int32_t n, int32_t gap,
                int context, uint32_t *keys) {
    const uint32_t *first = keys;
    const Cluster *left = clusters + gap - 1, *right = clusters + gap;
    /* Where the three runs on the left start, and the three on the right end. */
    int32_t l1 = left->run_start, l2 = clusters[l1 - 1].run_start, l3 = clusters[l2 - 1].run_start;
    int32_t r1 = right->run_end, r2 = clusters[r1].run_end, r3 = clusters[r2].run_end;
    uint64_t marks = two(shape_of(left), shape_of(right)), left_text = TEXT(l1, gap);
    uint64_t left_listed = LISTED(l1, gap), both_listed = LISTED(l1, r1);
    uint64_t sl1 = run_shape(clusters, l1, gap, 5), sr1 = run_shape(clusters, gap, r1, 5);
    keys = add_ngrams(right, keys);
    ADD(30, two(sl1, sr1));
    ADD(31, fd_mix(three(left_listed, LISTED(gap, r1), both_listed), marks));
    if (model->matches_words) {
        keys = add_matches(right, keys);
        if (left->kind < DIGIT && right->kind < DIGIT) return (int)(keys - first);
    }

    uint64_t sl2 = run_shape(clusters, l2, l1, 5), sr2 = run_shape(clusters, r1, r2, 5);
    uint64_t ql1 = run_shape(clusters, l1, gap, 1), qr1 = run_shape(clusters, gap, r1, 1);
    uint64_t ql2 = run_shape(clusters, l2, l1, 1), qr2 = run_shape(clusters, r1, r2, 1);
    uint64_t ql3 = run_shape(clusters, l3, l2, 1), qr3 = run_shape(clusters, r2, r3, 1);
    uint64_t right_text = TEXT(gap, r1), middle = two(ql1, qr1);
    ADD(32, two(left_text, right->code));
    ADD(33, two(left->code, right_text));
    ADD(34, three(left_text, right_text, sl1));
    ADD(35, two(TEXT(l2, gap), qr1));
    ADD(36, two(ql1, TEXT(gap, r2)));
    ADD(37, two(left_text, TEXT(gap, r2)));
    ADD(38, two(TEXT(l2, gap), right_text));
    ADD(39, two(TEXT(l3, gap), right->code));
    ADD(40, two(TEXT(0, gap), TEXT(gap, n - gap < MAX_HASHED ? n : gap + MAX_HASHED)));
    ADD(41, three(sl1, sr1, sr2));
    ADD(42, three(sl2, sl1, sr1));
    ADD(43, three(ql2, middle, qr2));
    ADD(44, three(middle, qr2, qr3));
    ADD(45, three(ql3, ql2, middle));
    ADD(46, three(two(ql3, ql2), middle, two(qr2, qr3)));
    ADD(47, fd_mix(three(sl2, sl1, sr1), sr2));
    ADD(48, three(sl1, sr1, two(sr2, run_shape(clusters, r2, r3, 5))));
    ADD(49, three(two(run_shape(clusters, l3, l2, 5), sl2), sl1, sr1));
    ADD(50, three(left_text, qr1, qr2));
    ADD(51, three(ql2, ql1, right_text));
    /* The whole of "e-mail", seen from either side of its hyphen. */
    if (r2 > r1) ADD(52, three(marks, two(left_listed, LISTED(r1, r2)), LISTED(l1, r2)));
    if (l2 < l1) ADD(53, three(marks, two(LISTED(l2, l1), LISTED(gap, r1)), LISTED(l2, r1)));
    if (l3 < l2) ADD(54, two(marks, LISTED(l3, r1)));
    /* A mark that was cut from the word before it is seldom part of the word after. */
    if (left->kind > DIGIT && gap > 1) ADD(62, three(marks, ql2, left->verdict == KEEP));
    if (right->code == '.') ADD(55, two(both_listed & AS_ABBREVIATION, r1 - gap > 1));
    if (context && gap == n - 1) {
        uint64_t following = context & FOLLOWING;
        ADD(56, following);
        ADD(57, two(following, left_text));
        ADD(58, three(following, sl1, ql2));
        ADD(59, three(following, left_listed, both_listed));
        ADD(60, three(context & OPENS, sl1, ql2));
        ADD(61, three(context, sl1, ql2));
    }
    return (int)(keys - first);
}

void fd_decide_gaps(const TokenizerModel *model, Cluster *clusters, int32_t n, int context) {
    uint32_t keys[MAX_KEYS];
    int32_t scores[2];
    for (int32_t gap = 1; gap < n; gap++) {
        if (clusters[gap].verdict != ASK) continue;
        fd_score(model, keys, fd_gap_keys(model, clusters, n, gap, context, keys), scores);
        clusters[gap].verdict = scores[0] <= 0 ? KEEP : scores[1] > 0 ? CUT_WORD : CUT_TOKEN;
    }
}
