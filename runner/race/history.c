#include "runner/race/history.h"

enum { LEVELS = 20, MEMO_SIZE = 1 << 10, EMPTY = 0 };

typedef union {
    uint32_t children[2];
    uint64_t bits; /* at level 0 */
} HistoryNode;

typedef struct {
    uint32_t a, b, both;
} Memo;

struct TvHistories {
    TvArena *arena;
    TV_LIST(HistoryNode) nodes;
    uint64_t work;
    Memo *memos; /* recent unions: two chains that are joined in every pass differ little from the last */
};

static uint32_t add_node(TvHistories *histories, HistoryNode node) {
    TV_PUSH(histories->arena, histories->nodes, node);
    return (uint32_t)histories->nodes.count - 1;
}

TvHistories *tv_histories_new(TvArena *arena) {
    TvHistories *histories = TV_NEW(arena, TvHistories);
    histories->arena = arena;
    add_node(histories, (HistoryNode){.bits = 0});
    return histories;
}

uint64_t tv_take_history_work(TvHistories *histories) {
    uint64_t work = histories->work;
    histories->work = 0;
    return work;
}

size_t tv_histories_bytes(const TvHistories *histories) {
    return 2 * histories->nodes.capacity * sizeof(HistoryNode);
}

bool tv_history_has(const TvHistories *histories, TvHistory history, uint32_t event) {
    uint32_t word = event / 64;
    if (word >= history.word)
        return word == history.word && (history.bits >> event % 64 & 1);
    uint32_t node = history.trie;
    for (int level = LEVELS; level > 0; level--)
        node = histories->nodes.items[node].children[word >> (level - 1) & 1];
    return histories->nodes.items[node].bits >> event % 64 & 1;
}

static uint32_t insert(TvHistories *histories, uint32_t trie, int level, uint32_t word, uint64_t bits) {
    const HistoryNode old = histories->nodes.items[trie];
    HistoryNode node = old;
    if (level == 0) {
        node.bits |= bits;
    } else {
        uint32_t *child = &node.children[word >> (level - 1) & 1];
        *child = insert(histories, *child, level - 1, word, bits);
    }
    return node.bits == old.bits ? trie : add_node(histories, node);
}

static uint32_t unite(TvHistories *histories, uint32_t a, uint32_t b, int level) {
    if (a == b || b == EMPTY)
        return a;
    if (a == EMPTY)
        return b;
    if (!histories->memos)
        histories->memos = TV_NEW_ARRAY(histories->arena, Memo, MEMO_SIZE);
    Memo *memo =
        &histories->memos[(a * UINT32_C(0x9E3779B1) + b * UINT32_C(0x85EBCA77)) >> 16 & (MEMO_SIZE - 1)];
    if (memo->a == a && memo->b == b)
        return memo->both;
    histories->work += 4;
    const HistoryNode left = histories->nodes.items[a];
    const HistoryNode right = histories->nodes.items[b];
    HistoryNode node = {.bits = left.bits | right.bits};
    for (int side = 0; level > 0 && side < 2; side++)
        node.children[side] = unite(histories, left.children[side], right.children[side], level - 1);
    uint32_t both = node.bits == left.bits ? a : node.bits == right.bits ? b : add_node(histories, node);
    *memo = (Memo){a, b, both};
    return both;
}

TvHistory tv_history_union(TvHistories *histories, TvHistory a, TvHistory b) {
    if (a.bits == 0 || b.bits == 0)
        return a.bits ? a : b;
    TvHistory newer = a.word >= b.word ? a : b;
    TvHistory older = a.word >= b.word ? b : a;
    newer.trie = unite(histories, newer.trie, older.trie, LEVELS);
    if (older.word == newer.word)
        newer.bits |= older.bits;
    else
        newer.trie = insert(histories, newer.trie, LEVELS, older.word, older.bits);
    return newer;
}

TvHistory tv_history_with(TvHistories *histories, TvHistory history, uint32_t event) {
    return tv_history_union(histories, history, (TvHistory){EMPTY, event / 64, UINT64_C(1) << event % 64});
}
