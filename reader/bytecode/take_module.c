/* A bytecode file: its header and sections, its globals and functions. */
#include <inttypes.h>

#include "reader/bytecode/decoder.h"

static void take_header(TvDecoder *decoder, TvCursor *file) {
    TvModule *module = decoder->builder->module;
    tv_take_bytes(file, sizeof TV_BYTECODE_MAGIC, "the magic number");
    size_t offset = file->at;
    module->major = (int)tv_take_fixed(file, 1, "the version" TV_CUT_OFF);
    module->minor = decoder->minor = (int)tv_take_fixed(file, 1, "the version" TV_CUT_OFF);
    tv_take_fixed(file, 2, "the version" TV_CUT_OFF);
    int version = module->major << 8 | module->minor;
    bool is_newer = version > (TV_BYTECODE_MAJOR << 8 | TV_NEWEST_MINOR);
    if (is_newer || version < (TV_BYTECODE_MAJOR << 8 | TV_OLDEST_MINOR))
        tv_reject(decoder->builder, offset,
                  "this is Tile IR bytecode %d.%d, %s than the versions that can be read, 13.%d to 13.%d",
                  module->major, module->minor, is_newer ? "newer" : "older", TV_OLDEST_MINOR,
                  TV_NEWEST_MINOR);
}

static void take_sections(TvCursor *file, TvCursor sections[TV_SECTION_COUNT]) {
    TvBuilder *builder = file->builder;
    while (!builder->failed) {
        size_t offset = file->at;
        uint64_t head = tv_take_fixed(file, 1, "a section or the end mark" TV_CUT_OFF);
        uint64_t id = head & ~(uint64_t)TV_SECTION_IS_ALIGNED;
        if (head == TV_SECTION_END)
            break;
        if (id == TV_SECTION_END || id >= TV_SECTION_COUNT || sections[id].start) {
            tv_reject(builder, offset, "expected a section not yet seen, from 1 to %d, found %" PRIu64,
                      TV_SECTION_COUNT - 1, id);
            return;
        }
        uint64_t length = tv_take_varint(file, "a section's length" TV_CUT_OFF);
        uint64_t alignment =
            head & TV_SECTION_IS_ALIGNED ? tv_take_varint(file, "an alignment" TV_CUT_OFF) : 1;
        if (!tv_is_power_of_two((int64_t)alignment))
            tv_reject(builder, offset, "expected an alignment that is a power of two");
        tv_take_bytes(file, -file->at & (alignment - 1), "padding" TV_CUT_OFF);
        sections[id] = tv_take_bytes(file, length, "the rest of a section" TV_CUT_OFF);
    }
    if (!sections[TV_SECTION_FUNCTIONS].start)
        tv_reject(builder, file->at, "expected a section of functions");
    while (file->end % 8 == 0 && file->at < file->end && file->end - file->at < 8 && !file->file[file->at])
        file->at++; /* a fatbin's padding */
    if (file->at != file->end)
        tv_reject(builder, file->at, "expected the file to end with its end mark; is it two dumps in one?");
}

static void open_tables(TvDecoder *decoder, TvCursor sections[TV_SECTION_COUNT]) {
    TvArena *arena = decoder->builder->arena;
    decoder->strings = tv_take_table(&sections[TV_SECTION_STRINGS], 4, "a string");
    decoder->types = tv_take_table(&sections[TV_SECTION_TYPES], 4, "a type");
    decoder->constants = tv_take_table(&sections[TV_SECTION_CONSTANTS], 8, "a constant");
    TvCursor *debug = &sections[TV_SECTION_DEBUG];
    if (debug->end > debug->start) {
        decoder->debug_starts = tv_take_index(debug, 4, "the functions' debug offsets");
        decoder->debug_index = tv_take_index(debug, 8, "the debug index");
    }
    decoder->debug_attributes = tv_take_table(debug, 4, "a debug attribute");
    decoder->known_strings = TV_NEW_ARRAY(arena, const char *, decoder->strings.offsets.count);
    decoder->known_types = TV_NEW_ARRAY(arena, const TvType *, decoder->types.offsets.count);
    decoder->known_locations =
        TV_NEW_ARRAY(arena, const TvLocation *, decoder->debug_attributes.offsets.count);
    decoder->known_constants = (TvMap){.arena = arena};
}

static void take_global(TvDecoder *decoder, TvCursor *cursor) {
    size_t offset = cursor->at;
    TvGlobal global = {.name = tv_take_string(decoder, cursor)};
    global.type = tv_take_type(decoder, cursor);
    global.initial = tv_take_constant(decoder, cursor, global.type);
    global.alignment = (int64_t)tv_take_at_most(cursor, INT64_MAX, "an alignment");
    if (decoder->minor >= 3) {
        global.is_private = tv_take_at_most(cursor, 1, "a visibility");
        global.is_constant = tv_take_at_most(cursor, 1, "a bool");
    }
    tv_add_global(decoder->builder, offset, global);
}

/* Since 13.5 every entry has hints, and every function a list of attributes for its parameters. */
static void take_function_attributes(TvDecoder *decoder, TvCursor *cursor, TvFunction *function,
                                     uint64_t flags) {
    if (function->is_entry && (decoder->minor >= 5 || flags & TV_FUNCTION_HAS_HINTS)) {
        if (tv_take_varint(cursor, "hints") != TV_TAG_HINTS)
            tv_reject(decoder->builder, cursor->at - 1, "expected an entry's optimization hints");
        function->hints = tv_take_hints(decoder, cursor);
    }
    if (decoder->minor >= 5)
        tv_skip_tagged(decoder, cursor, 0);
}

static void take_function(TvDecoder *decoder, TvCursor *cursor) {
    TvBuilder *builder = decoder->builder;
    size_t offset = cursor->at;
    TvFunction *function = tv_begin_function(builder, offset);
    function->name = tv_take_string(decoder, cursor);
    TvCursor signature = tv_take_function_type(decoder, cursor);
    uint64_t flags = tv_take_fixed(cursor, 1, "a function's flags");
    function->is_entry = flags & TV_FUNCTION_IS_ENTRY;
    if (function->is_entry && flags & ~(uint64_t)(TV_FUNCTION_IS_ENTRY | TV_FUNCTION_HAS_HINTS))
        tv_reject(builder, cursor->at - 1, "expected the flags of an entry, found %#" PRIx64, flags);
    uint64_t debug = tv_take_varint(cursor, "a function's debug number");
    bool has_debug = debug && debug <= decoder->debug_starts.count;
    decoder->next_debug = has_debug ? tv_index_item(&decoder->debug_starts, debug - 1) : SIZE_MAX;
    function->source = tv_next_location(decoder);
    take_function_attributes(decoder, cursor, function, flags);
    TvCursor body = tv_take_bytes(cursor, tv_take_varint(cursor, "a function's length"), "a function's body");
    builder->gave_up = false; /* without its length there is no way past the function */

    decoder->visible.count = 0;
    for (size_t left = tv_take_count(&signature, "a count of parameters"); left && !builder->failed; left--)
        TV_PUSH(builder->arena, decoder->visible,
                tv_add_argument(builder, offset, tv_take_type(decoder, &signature)));
    if (tv_take_varint(&signature, "a count of results") && function->is_entry)
        tv_reject(builder, offset, "expected an entry to have no results");
    while (body.at < body.end && !builder->failed)
        tv_take_op(decoder, &body);
    tv_recover(builder, offset);
    tv_end_function(builder, offset);
}

static void take_each(TvDecoder *decoder, TvCursor *section, void (*take)(TvDecoder *, TvCursor *)) {
    if (!section->start)
        return;
    for (size_t left = tv_take_count(section, "a count"); left && !decoder->builder->failed; left--)
        take(decoder, section);
    while (section->at < section->end && section->file[section->at] == TV_PADDING_BYTE)
        section->at++;
    if (section->at != section->end)
        tv_reject(decoder->builder, section->at, "expected the section to end after its last item");
}

void tv_open_bytecode(TvDecoder *decoder, const uint8_t *bytes, size_t length,
                      TvCursor sections[TV_SECTION_COUNT]) {
    TvCursor file = {.builder = decoder->builder, .file = bytes, .end = length};
    for (size_t i = 0; i < TV_SECTION_COUNT; i++)
        sections[i] = tv_take_bytes(&file, 0, "nothing");
    take_header(decoder, &file);
    take_sections(&file, sections);
    open_tables(decoder, sections);
}

void tv_read_bytecode(TvBuilder *builder, const uint8_t *bytes, size_t length) {
    TvDecoder decoder = {.builder = builder};
    TvCursor sections[TV_SECTION_COUNT];
    tv_open_bytecode(&decoder, bytes, length, sections);
    take_each(&decoder, &sections[TV_SECTION_GLOBALS], take_global);
    take_each(&decoder, &sections[TV_SECTION_FUNCTIONS], take_function);
    tv_end_module(builder);
}
