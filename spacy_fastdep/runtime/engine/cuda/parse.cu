// The greedy transition loop. All lanes follow the state, each finds one slot's rows, and the
// first alone writes.
#include "head.cuh"

// As in slots.py.
enum { STACK, BUFFER };
enum { SELF, LEFT_1, LEFT_2, RIGHT_1, RIGHT_2, LEFT_OF_LEFT, RIGHT_OF_RIGHT, N_RELATIONS };
constexpr int ABSENT = -1;

struct Slot {
    int area, depth, relation;
    int word_place, encoded_place, tag_place, label_place;  // ABSENT where the slot doesn't read it
};

struct Item {
    int words[N_RELATIONS];
};

// As in arrays.py.
struct LabelSets {
    const int* groups;
    const bool* allowed;  // null if every arc may take any label
    int n_groups, n_labels;

    __device__ const bool* of(const Batch& batch, int dependent, int head) const {
        if (!allowed) return nullptr;
        long long pair = batch.tags[dependent] * (long long)n_groups + groups[batch.tags[head]];
        return allowed + (2 * pair + (head < dependent)) * n_labels;
    }
};

struct Parser {
    Hidden layer;
    Head head;
    LabelSets label_sets;
    const Slot* slots;
    int n_slots;
    // Longer sentences are left, with ABSENT as their first word's head.
    int max_length;
};

// An encoder's rows. Null without one.
struct Encoded {
    const short* rows;
    int stride;
};

struct State {
    Item* stack;
    int height, next_word, end;

    __device__ bool can_shift() const { return next_word < end; }
    __device__ int word_at(int depth) const { return stack[height - 1 - depth].words[SELF]; }

    __device__ int read(const Slot& slot) const {
        if (slot.area == BUFFER)
            return next_word + slot.depth < end ? next_word + slot.depth : ABSENT;
        return slot.depth < height ? stack[height - 1 - slot.depth].words[slot.relation] : ABSENT;
    }

    __device__ void shift() {
        if (lane() == 0)
            stack[height] = {{next_word, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT, ABSENT}};
        height++;
        next_word++;
    }

    __device__ void attach(const Batch& batch, bool is_right, int label) {
        height--;
        if (lane() != 0) return;
        Item head = stack[is_right ? height - 1 : height];
        const Item dependent = stack[is_right ? height : height - 1];
        if (is_right) {
            head.words[RIGHT_OF_RIGHT] = dependent.words[RIGHT_1];
            head.words[RIGHT_2] = head.words[RIGHT_1];
            head.words[RIGHT_1] = dependent.words[SELF];
        } else {
            head.words[LEFT_OF_LEFT] = dependent.words[LEFT_1];
            head.words[LEFT_2] = head.words[LEFT_1];
            head.words[LEFT_1] = dependent.words[SELF];
        }
        stack[height - 1] = head;
        batch.heads[dependent.words[SELF]] = head.words[SELF];
        batch.labels[dependent.words[SELF]] = 1 + label;
    }
};

__device__ inline RowList slot_rows(const Hidden& layer, const Batch& batch, const Encoded& encoded,
                                    const Slot& slot, int word) {
    const short *own = nullptr, *tag = nullptr, *second_tag = nullptr, *label = nullptr;
    const short* context = nullptr;
    if (word != ABSENT && slot.word_place != ABSENT)
        own = layer.words.row(batch.feature(word, WORD), slot.word_place, layer.width);
    if (word != ABSENT && slot.encoded_place != ABSENT)
        context = encoded.rows + (long long)word * encoded.stride + slot.encoded_place * layer.width;
    if (word != ABSENT && slot.tag_place != ABSENT) {
        const unsigned short* tags = batch.tag_rows + 2LL * word;
        if (tags[0]) tag = layer.tags.row(tags[0], slot.tag_place, layer.width);
        if (tags[1]) second_tag = layer.tags.row(tags[1], slot.tag_place, layer.width);
    }
    if (word != ABSENT && slot.label_place != ABSENT)
        label = layer.labels.row(batch.labels[word], slot.label_place, layer.width);
    RowList list;
    list.add(own);
    list.add(context);
    list.add(tag);
    list.add(second_tag);
    list.add(label);
    return list;
}

// Each of the top two words either takes the other as its head or turns it down.
__device__ inline void weigh_action(const Head& head, const Batch& batch, const State& state,
                                    Arcs arcs, bool attaches, bool is_right) {
    double unit = head.actions.n_classes ? head.actions.per_logit : head.labels.per_logit;
    double left = arcs.left / unit, right = arcs.right / unit;
    double top = state.can_shift() ? fmax(fmax(left, right), 0.0) : fmax(left, right);
    double shift = state.can_shift() ? exp(-top) : 0.0;
    left = exp(left - top);
    right = exp(right - top);
    double total = shift + left + right;
    batch.probabilities[state.word_at(1)] *= (attaches && !is_right ? left : shift + right) / total;
    batch.probabilities[state.word_at(0)] *= (attaches && is_right ? right : shift + left) / total;
}

// `items` has one for each word, and each sentence keeps its stack among its own.
extern "C" __global__ void parse(Parser parser, Batch batch, Encoded encoded, Item* items) {
    const Units units = {parser.head, parser.layer.width};
    const bool has_slot = lane() < parser.n_slots;
    const Slot slot = parser.slots[has_slot ? lane() : 0];
    for_each_sentence(batch, [&](int first, int length) {
        if (length > parser.max_length) {
            if (lane() == 0) batch.heads[first] = ABSENT;
            return;
        }
        State state = {items + first, 0, first, first + length};
        while (state.can_shift() || state.height > 1) {
            if (state.height < 2) {
                state.shift();
                continue;
            }
            __syncwarp();
            int word = has_slot ? state.read(slot) : ABSENT;
            units.compute(slot_rows(parser.layer, batch, encoded, slot, word), parser.layer.bias);
            Arcs arcs = units.arcs();
            bool attaches = arcs.left > 0 || arcs.right > 0 || !state.can_shift();
            bool is_right = arcs.right > arcs.left;
            if (batch.probabilities && lane() == 0)
                weigh_action(parser.head, batch, state, arcs, attaches, is_right);
            if (!attaches) {
                state.shift();
                continue;
            }
            int dependent = state.word_at(is_right ? 0 : 1), head = state.word_at(is_right ? 1 : 0);
            long long label =
                units.best_label(is_right, parser.label_sets.of(batch, dependent, head));
            if (batch.probabilities) {
                double probability = units.label_probability(is_right, label);
                if (lane() == 0) batch.probabilities[dependent] *= probability;
            }
            state.attach(batch, is_right, class_of(label));
        }
        if (lane() == 0) {
            batch.heads[state.word_at(0)] = state.word_at(0);
            batch.labels[state.word_at(0)] = 0;
        }
    });
}
