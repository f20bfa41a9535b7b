#include "reader/rename.h"

#include <string.h>

#include "reader/bytecode/decoder.h"
#include "reader/write/writer.h"

static void set_role(const TvDecoder *decoder, TvStringRole *roles, TvCursor *bytes, TvStringRole role) {
    uint64_t number = tv_take_varint(bytes, "a string");
    if (number < decoder->strings.offsets.count)
        roles[number] = role;
}

static const TvStringRole *find_roles(const TvDecoder *decoder) {
    TvStringRole *roles = TV_NEW_ARRAY(decoder->builder->arena, TvStringRole, decoder->strings.offsets.count);
    for (size_t i = 0; i < decoder->debug_attributes.offsets.count; i++) {
        TvCursor bytes = tv_table_item(&decoder->debug_attributes, 0, i);
        uint64_t tag = bytes.at < bytes.end ? tv_take_varint(&bytes, "a debug tag") : 0;
        if (tag == TV_TAG_LOCATION)
            tv_take_varint(&bytes, "a scope");
        if (tag == TV_TAG_LOCATION || tag == TV_TAG_FILE)
            set_role(decoder, roles, &bytes, TV_STRING_FILE);
        if (tag == TV_TAG_FILE)
            set_role(decoder, roles, &bytes, TV_STRING_FOLDER);
    }
    return roles;
}

static bool rename_all(const TvDecoder *decoder, TvRenamer *rename, void *context, TvInternPool *pool) {
    TvArena *arena = decoder->builder->arena;
    const TvStringRole *roles = find_roles(decoder);
    bool has_changed = false;
    for (size_t i = 0; i < decoder->strings.offsets.count && !decoder->builder->failed; i++) {
        TvCursor item = tv_table_item(&decoder->strings, 0, i);
        size_t length = item.end - item.start;
        const char *old = tv_copy_text(arena, (const char *)item.file + item.start, length);
        const char *fresh = rename(context, old, roles[i]);
        has_changed |= fresh != old;
        TV_PUSH(arena, pool->offsets, pool->data.length);
        tv_append_bytes(&pool->data, fresh, fresh == old ? length : strlen(fresh));
    }
    return has_changed;
}

bool tv_rename_strings(TvText *renamed, const char *path, const void *bytes, size_t length, TvRenamer *rename,
                       void *context, TvError *error) {
    TvBuilder builder = tv_new_builder(renamed->arena, path, error);
    TvDecoder decoder = {.builder = &builder};
    TvCursor sections[TV_SECTION_COUNT];
    TvInternPool strings = {.data.arena = renamed->arena};
    tv_open_bytecode(&decoder, bytes, length, sections);
    bool has_changed = !builder.failed && rename_all(&decoder, rename, context, &strings);
    if (builder.failed)
        return false;
    tv_append_bytes(renamed, bytes, has_changed ? sizeof TV_BYTECODE_MAGIC + 4 : length);
    for (size_t after = 0; has_changed;) {
        TvSection next = TV_SECTION_END;
        for (TvSection id = TV_SECTION_END + 1; id < TV_SECTION_COUNT; id++)
            if (sections[id].start > after && (!next || sections[id].start < sections[next].start))
                next = id;
        if (!next) {
            tv_put_fixed(renamed, TV_SECTION_END, 1);
            break;
        }
        after = sections[next].start;
        if (next == TV_SECTION_STRINGS)
            tv_put_pool_section(renamed, next, &strings, 4);
        else
            tv_put_section(renamed, next, (const char *)bytes + after, sections[next].end - after);
    }
    return true;
}
