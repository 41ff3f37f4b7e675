/* The scan's kernels, as plain loops that the compiler vectorises for each TARGET. Each works on
 * runs of FD_TURN units, which fill one or more whole vectors. */

/* In this form, compilers find the one instruction that does it. */
TARGET static inline int16_t times(int16_t value, int16_t fraction) {
    return (int16_t)((((int32_t)value * fraction >> 14) + 1) >> 1);
}

TARGET static inline int16_t within(int16_t value, int16_t low, int16_t high) {
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* A gate is in 1024ths, and a state in 4096ths. In one loop, GCC would widen the products. */
TARGET static inline void scan_step(uint8_t *restrict out, int16_t *restrict states,
                                    const int16_t *restrict takes, const int16_t *restrict offers) {
    int16_t shares[FD_TURN], gaps[FD_TURN];
    FD_KEEP_LOOP for (int i = 0; i < FD_TURN; i++) {
        shares[i] = (int16_t)((within(takes[i], -2048, 2047) + 2048) * 8);
        gaps[i] = (int16_t)(within(offers[i], -2032, 2032) * 4 - states[i]);
    }
    FD_KEEP_LOOP for (int i = 0; i < FD_TURN; i++) {
        states[i] = (int16_t)(states[i] + times(gaps[i], shares[i]));
        out[i] = (uint8_t)((uint16_t)(states[i] + 8224) >> 6);
    }
}

TARGET static void scan(uint8_t *out, const int16_t *gates, int n_words, int width) {
    const size_t n = (size_t)n_words, w = (size_t)width;
    for (size_t at = 0; at < w; at += FD_TURN) {
        int16_t forward[FD_TURN] = {0}, backward[FD_TURN] = {0};
        /* Both at once, as each step waits on the one before. */
        for (size_t word = 0; word < n; word++) {
            size_t ahead = 2 * word * w, back = (2 * (n - word) - 1) * w;
            scan_step(out + ahead + at, forward, gates + 2 * ahead + at, gates + 2 * ahead + w + at);
            scan_step(out + back + at, backward, gates + 2 * back + at, gates + 2 * back + w + at);
        }
    }
}

TARGET static void add_scaled(int16_t *restrict units, const int16_t *restrict values,
                              const int16_t *restrict gains, int width) {
    for (size_t at = 0; at < (size_t)width; at += FD_TURN)
        FD_KEEP_LOOP for (size_t i = 0; i < FD_TURN; i++)
            units[at + i] = (int16_t)(units[at + i] + times(values[at + i], gains[at + i]));
}

TARGET static void spread(int16_t *restrict out, const int16_t *restrict values,
                          const int16_t *restrict extra, const int16_t *restrict gains, int width) {
    const size_t w = (size_t)width;
    for (size_t from = 0; from < w; from += FD_TURN) {
        int16_t sums[FD_TURN];
        FD_KEEP_LOOP for (size_t i = 0; i < FD_TURN; i++)
            sums[i] = (int16_t)(values[from + i] + extra[from + i]);
        for (size_t slot = 0, to = from; slot < FD_SCAN_SLOTS; slot++, to = (to ? to : w) - FD_TURN)
            FD_KEEP_LOOP for (size_t i = 0; i < FD_TURN; i++)
                out[slot * w + to + i] = times(sums[i], gains[slot * w + to + i]);
    }
}
