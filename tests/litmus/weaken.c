/* Single weakenings of a dump in NVIDIA's text, where the ordering and the scope follow the mnemonic. */
#include <string.h>

#include "tests/litmus/opinion.h"

static const char *const REPLACEMENTS[][2] = {
    {"_tko acq_rel ", "_tko acquire "},
    {"_tko acq_rel ", "_tko release "},
    {"_tko acquire ", "_tko relaxed "},
    {"_tko release ", "_tko relaxed "},
    {"load_ptr_tko relaxed device ", "load_ptr_tko weak "},
    {"store_ptr_tko relaxed device ", "store_ptr_tko weak "},
    {" sys %", " device %"},
    {" sys %", " tl_blk %"},
    {" device %", " tl_blk %"},
};

static const char NAME_CHARACTERS[] = "%#_-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

static const char *replaced(TvArena *arena, const char *dump, const char *at, size_t length, const char *by) {
    return tv_format(arena, "%.*s%s%s", (int)(at - dump), dump, by, at + length);
}

/* An empty token, defined on the line before, takes the place of the one that is named at `at`. */
static const char *without_token(TvArena *arena, const char *dump, const char *at) {
    const char *line = at;
    while (line > dump && line[-1] != '\n')
        line--;
    const char *changed = replaced(arena, dump, at, strspn(at, NAME_CHARACTERS), "%dropped");
    return replaced(arena, changed, changed + (line - dump), 0, "%dropped = make_token : token\n");
}

static const char *next_operand(const char *name) {
    const char *end = name + strspn(name, NAME_CHARACTERS);
    return *end == ',' ? strchr(end, '%') : NULL;
}

TvDumps tv_dump_weakenings(TvArena *arena, const char *dump) {
    static const char *const TOKEN_USERS[] = {"token=%", "token = %", "join_tokens %"};
    TvDumps dumps = {0};
    for (size_t i = 0; i < TV_COUNT_OF(REPLACEMENTS); i++)
        for (const char *at = dump; (at = strstr(at, REPLACEMENTS[i][0])); at++)
            TV_PUSH(arena, dumps, replaced(arena, dump, at, strlen(REPLACEMENTS[i][0]), REPLACEMENTS[i][1]));
    for (size_t i = 0; i < TV_COUNT_OF(TOKEN_USERS); i++)
        for (const char *at = dump; (at = strstr(at, TOKEN_USERS[i])); at++)
            for (const char *name = strchr(at, '%'); name; name = next_operand(name))
                TV_PUSH(arena, dumps, without_token(arena, dump, name));
    return dumps;
}
