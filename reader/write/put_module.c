/* A bytecode file: its header and sections, its globals and functions. */
#include <string.h>

#include "reader/library/constants.h"
#include "reader/write.h"
#include "reader/write/writer.h"

static void pad(TvText *bytes, size_t alignment) {
    while (bytes->length % alignment)
        tv_put_fixed(bytes, TV_PADDING_BYTE, 1);
}

static void put_index(TvText *bytes, const uint64_t *items, size_t count, size_t size) {
    tv_put_varint(bytes, count);
    pad(bytes, size);
    for (size_t i = 0; i < count; i++)
        tv_put_fixed(bytes, items[i], size);
}

static void put_pool(TvText *bytes, const TvInternPool *pool, size_t offset_size) {
    put_index(bytes, pool->offsets.items, pool->offsets.count, offset_size);
    tv_append_bytes(bytes, pool->data.bytes, pool->data.length);
}

void tv_put_section(TvText *file, TvSection id, const char *bytes, size_t length) {
    enum { ALIGNMENT = 8 };
    tv_put_fixed(file, id | TV_SECTION_IS_ALIGNED, 1);
    tv_put_varint(file, length);
    tv_put_varint(file, ALIGNMENT);
    pad(file, ALIGNMENT);
    tv_append_bytes(file, bytes, length);
}

void tv_put_pool_section(TvText *file, TvSection id, const TvInternPool *pool, size_t offset_size) {
    TvText section = {.arena = file->arena};
    put_pool(&section, pool, offset_size);
    tv_put_section(file, id, section.bytes, section.length);
}

static void put_debug_section(TvWriter *writer, TvText *file) {
    TvText section = {.arena = writer->arena};
    put_index(&section, writer->debug_starts.items, writer->debug_starts.count, 4);
    put_index(&section, writer->debug_index.items, writer->debug_index.count, 8);
    put_pool(&section, &writer->debug_attributes, 4);
    tv_put_section(file, TV_SECTION_DEBUG, section.bytes, section.length);
}

static void put_global(TvWriter *writer, TvText *bytes, const TvGlobal *global) {
    tv_put_string(writer, bytes, global->name);
    tv_put_type(writer, bytes, global->type);
    tv_put_constant(writer, bytes, global->type->scalar, global->initial);
    tv_put_varint(bytes, (uint64_t)global->alignment);
    tv_put_varint(bytes, global->is_private);
    tv_put_varint(bytes, global->is_constant);
}

static void put_entry(TvWriter *writer, TvText *bytes, const TvFunction *entry, bool with_locations) {
    tv_begin_locations(writer, entry, with_locations);
    tv_put_string(writer, bytes, entry->name);
    tv_put_function_type(writer, bytes, entry);
    tv_put_fixed(bytes, TV_FUNCTION_IS_ENTRY, 1);
    tv_put_varint(bytes, writer->debug_scope ? writer->debug_starts.count : 0);
    tv_put_varint(bytes, TV_TAG_HINTS);
    tv_put_hints(writer, bytes, &entry->hints);
    tv_put_varint(bytes, TV_TAG_ARRAY);
    tv_put_varint(bytes, 0); /* attributes of parameters */

    TvText body = {.arena = writer->arena};
    writer->numbers = TV_NEW_ARRAY(writer->arena, uint64_t, entry->value_count);
    writer->next_number = 0;
    tv_number_values(writer, &entry->body->arguments);
    TV_EACH (op, entry->body->ops)
        tv_put_op(writer, &body, *op);
    tv_put_varint(bytes, body.length);
    tv_append_bytes(bytes, body.bytes, body.length);
}

typedef struct {
    TV_LIST(const TvGlobal *) globals;
    TV_LIST(const TvFunction *) entries;
    TvMap names;
    bool has_calls; /* which the header must announce, as a preview feature */
} ModuleContents;

static bool claim_name(ModuleContents *contents, const TvModule *module, const char *name, TvError *error) {
    void **place = tv_map_place(&contents->names, name, strlen(name));
    if (*place)
        return tv_fail(error, "%s: bytecode holds one module, and the name @%s is used twice", module->path,
                       name);
    *place = contents;
    return true;
}

static bool can_write(ModuleContents *contents, const TvModule *module, const TvFunction *entry,
                      TvError *error) {
    if (entry->unreadable)
        return tv_fail(error, "%s", entry->unreadable);
    TV_EACH (op, entry->ops) {
        contents->has_calls |= (*op)->code == TV_OP_CALL;
        if (!tv_const_arguments(contents->names.arena, *op, &(TvConstArguments){0}))
            return tv_fail(error,
                           "%s: a call in @%s has a compile-time argument that is no integer, string or type",
                           module->path, entry->name);
        if (tv_form((*op)->code)->since > TV_NEWEST_MINOR)
            return tv_fail(error, "%s: @%s uses %s, which plain bytecode 13.%d cannot hold", module->path,
                           entry->name, tv_op_name((*op)->code), TV_NEWEST_MINOR);
    }
    return true;
}

static bool gather(ModuleContents *contents, const TvModule *module, const TvFunction *only, TvError *error) {
    TV_EACH (function, module->functions) {
        if (!(*function)->is_entry || (only && *function != only))
            continue;
        if (!can_write(contents, module, *function, error) ||
            !claim_name(contents, module, (*function)->name, error))
            return false;
        TV_PUSH(contents->names.arena, contents->entries, *function);
    }
    TV_EACH (global, module->globals) {
        if (only && (*global)->part != only->part)
            continue;
        if (!claim_name(contents, module, (*global)->name, error))
            return false;
        TV_PUSH(contents->names.arena, contents->globals, *global);
    }
    return true;
}

bool tv_write_bytecode(TvText *bytecode, const TvModule *module, const TvFunction *only, bool with_locations,
                       TvError *error) {
    TvWriter writer = {.arena = bytecode->arena};
    ModuleContents contents = {.names.arena = writer.arena};
    if (!gather(&contents, module, only, error))
        return false;
    TvText functions = {.arena = writer.arena};
    tv_put_varint(&functions, contents.entries.count);
    TV_EACH (entry, contents.entries)
        put_entry(&writer, &functions, *entry, with_locations);
    TvText globals = {.arena = writer.arena};
    tv_put_varint(&globals, contents.globals.count);
    TV_EACH (global, contents.globals)
        put_global(&writer, &globals, *global);

    tv_append_bytes(bytecode, TV_BYTECODE_MAGIC, sizeof TV_BYTECODE_MAGIC);
    tv_put_fixed(bytecode, TV_NEWEST_MINOR << 8 | TV_BYTECODE_MAJOR, 2);
    tv_put_fixed(bytecode, contents.has_calls, 2);
    tv_put_section(bytecode, TV_SECTION_FUNCTIONS, functions.bytes, functions.length);
    if (contents.globals.count)
        tv_put_section(bytecode, TV_SECTION_GLOBALS, globals.bytes, globals.length);
    tv_put_pool_section(bytecode, TV_SECTION_CONSTANTS, &writer.constants, 8);
    if (writer.debug_attributes.offsets.count)
        put_debug_section(&writer, bytecode);
    tv_put_pool_section(bytecode, TV_SECTION_TYPES, &writer.types, 4);
    tv_put_pool_section(bytecode, TV_SECTION_STRINGS, &writer.strings, 4);
    tv_put_fixed(bytecode, TV_SECTION_END, 1);
    return true;
}
