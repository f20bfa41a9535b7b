#include "reader/builder.h"

#include <stdlib.h>
#include <string.h>

TvBuilder tv_new_builder(TvArena *arena, const char *path, TvError *error) {
    TvBuilder builder = {.arena = arena, .error = error, .module = TV_NEW(arena, TvModule)};
    builder.module->path = tv_copy_text(arena, path, strlen(path));
    builder.types = builder.globals = builder.functions = (TvMap){.arena = arena};
    return builder;
}

/* Moves from the last place found, which is near, so that a whole reading stays linear. */
static void find_place(TvBuilder *builder, size_t offset, int *line, int *column) {
    TvTextPlace *place = &builder->last_place;
    while (offset < place->line_start) {
        place->line--;
        place->offset = --place->line_start;
        while (place->line_start && builder->text[place->line_start - 1] != '\n')
            place->line_start--;
    }
    for (; place->offset < offset; place->offset++)
        if (builder->text[place->offset] == '\n') {
            place->line++;
            place->line_start = place->offset + 1;
        }
    *line = place->line + 1;
    *column = (int)(offset - place->line_start) + 1;
}

/* Whatever is wrong in a last line that breaks off, the likely cause is the break. */
static bool is_in_broken_line(const char *rest) {
    return !*rest || (!strchr(rest, '\n') && !strchr("})", rest[strlen(rest) - 1]));
}

__attribute__((format(printf, 3, 0))) static void keep_fault(TvBuilder *builder, size_t offset,
                                                             const char *format, va_list arguments) {
    if (builder->failed)
        return;
    builder->failed = true;
    const char *message = tv_vformat(builder->arena, format, arguments);
    if (!builder->text) {
        tv_fail(builder->error, "%s: byte %zu: %s", builder->module->path, offset, message);
        return;
    }
    int line;
    int column;
    find_place(builder, offset, &line, &column);
    bool may_be_cut = offset && !builder->gave_up && !strstr(message, TV_CUT_OFF) &&
                      is_in_broken_line(builder->text + offset);
    tv_fail(builder->error, "%s:%d:%d: %s%s", builder->module->path, line, column, message,
            may_be_cut ? TV_CUT_OFF : "");
}

bool tv_reject(TvBuilder *builder, size_t offset, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    keep_fault(builder, offset, format, arguments);
    va_end(arguments);
    return false;
}

void tv_give_up(TvBuilder *builder, size_t offset, const char *format, ...) {
    builder->gave_up |= !builder->failed && builder->function;
    va_list arguments;
    va_start(arguments, format);
    keep_fault(builder, offset, format, arguments);
    va_end(arguments);
}

bool tv_spend(TvBuilder *builder, size_t offset, size_t *spent, size_t more, size_t limit, const char *what) {
    if (more > limit - *spent)
        return tv_reject(builder, offset, "the dump is over the limit of %zu %s", limit, what);
    *spent += more;
    return true;
}

static int compare_hints(const void *first, const void *second) {
    const TvHint *a = first;
    const TvHint *b = second;
    int order = strcmp(a->architecture, b->architecture);
    if (order || !a->name || !b->name)
        return order ? order : !b->name - !a->name;
    order = strcmp(a->name, b->name);
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

TvHints tv_sort_hints(TvHints hints) {
    if (hints.count)
        qsort(hints.items, hints.count, sizeof *hints.items, compare_hints);
    return hints;
}

static int chain_length(const TvLocation *location) {
    int length = 0;
    for (; location; location = location->caller)
        length++;
    return length;
}

/* The callers are shared. A chain that would grow too long loses its inner end, which is the library's. */
TvLocation tv_inlined_location(TvBuilder *builder, size_t offset, TvLocation callee, TvLocation caller) {
    if (!callee.file || !caller.file)
        return callee.file ? callee : caller;
    if (callee.caller)
        caller = tv_inlined_location(builder, offset, *callee.caller, caller);
    if (chain_length(&caller) == TV_MAX_CALL_DEPTH ||
        !tv_spend(builder, offset, &builder->call_sites, 1, TV_MAX_CALL_SITES, "call sites"))
        return caller;
    callee.caller = tv_duplicate(builder->arena, &caller, 1, sizeof caller);
    return callee;
}

static TvValue *new_value(TvBuilder *builder, size_t offset, const TvType *type) {
    tv_spend(builder, offset, &builder->values, 1, TV_MAX_VALUES, "values");
    TvValue *value = TV_NEW(builder->arena, TvValue);
    value->type = type;
    value->id = builder->function->value_count++;
    return value;
}

const TvValue *tv_add_argument(TvBuilder *builder, size_t offset, const TvType *type) {
    TvValue *value = new_value(builder, offset, type);
    value->region = builder->region;
    value->position = builder->region->arguments.count;
    TV_PUSH(builder->arena, builder->region->arguments, value);
    return value;
}

const TvValue *tv_add_result(TvBuilder *builder, TvOp *op, const TvType *type) {
    TvValue *value = new_value(builder, op->offset, type);
    value->op = op;
    value->position = op->results.count;
    TV_PUSH(builder->arena, op->results, value);
    return value;
}

void tv_add_operand(TvBuilder *builder, TvOp *op, const TvValue *value) {
    if (tv_spend(builder, op->offset, &builder->operands, 1, TV_MAX_OPERANDS, "operands"))
        TV_PUSH(builder->arena, op->operands, value);
}

TvOp *tv_begin_op(TvBuilder *builder, size_t offset, TvOpcode code) {
    tv_spend(builder, offset, &builder->ops, 1, TV_MAX_OPS, "operations");
    TvOp *op = TV_NEW(builder->arena, TvOp);
    op->code = code;
    op->index = builder->function->ops.count;
    op->parent = builder->region;
    op->offset = offset;
    if (builder->text && !builder->failed)
        find_place(builder, offset, &op->line, &op->column);
    const TvFields *fields = &tv_form(code)->attributes;
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].has_default)
            fields->items[i].attribute->set(&op->attributes, fields->items[i].default_value);
    TV_PUSH(builder->arena, builder->function->ops, op);
    TV_PUSH(builder->arena, builder->region->ops, op);
    if (code == TV_OP_GET_GLOBAL)
        TV_PUSH(builder->arena, builder->global_uses, op);
    return op;
}

void tv_expect_one_per_axis(TvBuilder *builder, const TvOp *op, int count, const TvType *result) {
    if (count != result->rank)
        tv_reject(builder, op->offset, "%s: expected %d numbers, one for each axis", tv_op_name(op->code),
                  result->rank);
}

static bool may_be_left_out(const TvField *field) {
    TvAttributeKind kind = field->attribute->kind;
    return field->is_optional || field->has_default || kind == TV_ATTRIBUTE_INBOUNDS ||
           kind == TV_ATTRIBUTE_CONST_ARGS;
}

static void check_given(TvBuilder *builder, const TvOp *op, unsigned given) {
    const TvFields *fields = &tv_form(op->code)->attributes;
    for (size_t i = 0; i < fields->count; i++) {
        const TvField *field = &fields->items[i];
        bool is_given = given >> i & 1;
        bool is_scope = tv_span_is(field->name, "scope");
        bool is_weak = op->attributes.ordering == TV_WEAK;
        if (!is_given && (!may_be_left_out(field) || (is_scope && !is_weak)))
            tv_reject(builder, op->offset, "%s: expected its %s", tv_op_name(op->code),
                      field->attribute->name);
        else if (is_given && is_scope && is_weak && field->is_optional)
            tv_reject(builder, op->offset, "%s: expected no scope on a weak access", tv_op_name(op->code));
    }
}

void tv_end_op(TvBuilder *builder, TvOp *op, const TvGroups *groups, unsigned given) {
    const TvForm *form = tv_form(op->code);
    const char *name = tv_op_name(op->code);
    check_given(builder, op, given);
    if (form->results != TV_ANY_COUNT && op->results.count != (size_t)form->results)
        tv_reject(builder, op->offset, "%s: expected %d results, found %zu", name, form->results,
                  op->results.count);
    if (op->regions.count != (size_t)form->regions)
        tv_reject(builder, op->offset, "%s: expected %d regions, found %zu", name, form->regions,
                  op->regions.count);
    size_t total = 0;
    for (size_t i = 0; i < form->operands.count; i++)
        total += groups->sizes[i];
    if (total != op->operands.count)
        tv_reject(builder, op->offset, "%s: expected %zu operands, found %zu", name, total,
                  op->operands.count);
    if (builder->failed)
        return;
    tv_assign_roles(op, groups);
    for (size_t i = 0; i < form->operands.count; i++) {
        const TvField *field = &form->operands.items[i];
        size_t size = groups->sizes[i];
        if (size != tv_group_size(op, field) || (!size && !field->is_optional && !field->is_variadic))
            tv_reject(builder, op->offset, "%s: wrong number of operands for its %.*s", name,
                      (int)field->name.length, field->name.start);
    }
}

bool tv_is_terminator(TvOpcode code) {
    return code == TV_OP_YIELD || code == TV_OP_CONTINUE || code == TV_OP_BREAK || code == TV_OP_RETURN;
}

TvRegion *tv_begin_region(TvBuilder *builder, TvOp *owner) {
    if (++builder->depth > TV_MAX_NESTING)
        tv_reject(builder, owner->offset, "the dump is over the limit of %d nested regions", TV_MAX_NESTING);
    TvRegion *outer = builder->region;
    builder->region = TV_NEW(builder->arena, TvRegion);
    builder->region->owner = owner;
    TV_PUSH(builder->arena, owner->regions, builder->region);
    return outer;
}

static void terminate_region(TvBuilder *builder, size_t offset) {
    const TvRegion *region = builder->region;
    if (region->ops.count && tv_is_terminator(tv_terminator(region)->code))
        return;
    if (!region->owner)
        tv_begin_op(builder, offset, TV_OP_RETURN);
    else if (region->owner->code == TV_OP_FOR || region->owner->code == TV_OP_LOOP)
        tv_begin_op(builder, offset, TV_OP_CONTINUE);
    else
        tv_begin_op(builder, offset, TV_OP_YIELD);
}

void tv_end_region(TvBuilder *builder, size_t offset, TvRegion *outer) {
    terminate_region(builder, offset);
    builder->region = outer;
    builder->depth--;
}

TvFunction *tv_begin_function(TvBuilder *builder, size_t offset) {
    builder->function = TV_NEW(builder->arena, TvFunction);
    builder->function->body = builder->region = TV_NEW(builder->arena, TvRegion);
    builder->function->part = builder->part;
    builder->function->offset = offset;
    return builder->function;
}

/* The body becomes one call of unknown effect, so that not even a user of the IR who overlooks `unreadable`
 * can find it harmless. */
void tv_recover(TvBuilder *builder, size_t offset) {
    if (!builder->gave_up)
        return;
    TvFunction *function = builder->function;
    builder->failed = builder->gave_up = false;
    function->unreadable = tv_format(builder->arena, "%s", builder->error->message);
    function->ops = builder->region->ops = (TvOps){0};
    function->value_count = function->body->arguments.count;
    tv_begin_op(builder, offset, TV_OP_CALL)->attributes.text = function->unreadable;
}

bool tv_has_lost_body(const TvFunction *function) {
    return function->unreadable && function->ops.items[0]->attributes.text == function->unreadable;
}

void tv_end_function(TvBuilder *builder, size_t offset) {
    TvFunction *function = builder->function;
    terminate_region(builder, offset);
    builder->function = NULL;
    if (!function->name || !*function->name) {
        tv_reject(builder, function->offset, "expected the function to have a name");
        return;
    }
    void **place = tv_map_place(&builder->functions, function->name, strlen(function->name));
    if (*place)
        tv_reject(builder, function->offset, "expected a new name, but there is already a function @%s",
                  function->name);
    *place = function;
    TV_PUSH(builder->arena, builder->module->functions, function);
}

void tv_add_global(TvBuilder *builder, size_t offset, TvGlobal global) {
    if (builder->failed)
        return;
    if (global.alignment && !tv_is_power_of_two(global.alignment))
        tv_reject(builder, offset, "expected the alignment of @%s to be a power of two", global.name);
    if (global.type->rank != 1)
        tv_reject(builder, offset, "expected @%s to have one axis", global.name);
    global.part = builder->part;
    void **place = tv_map_place(&builder->globals, global.name, strlen(global.name));
    if (*place)
        tv_reject(builder, offset, "expected a new name, but there is already a global @%s", global.name);
    *place = tv_duplicate(builder->arena, &global, 1, sizeof global);
    TV_PUSH(builder->arena, builder->module->globals, *place);
}

void tv_end_module(TvBuilder *builder) {
    TV_EACH (use, builder->global_uses) {
        const char *name = (*use)->attributes.text;
        if (name)
            (*use)->attributes.global = tv_map_get(&builder->globals, name, strlen(name));
    }
    builder->global_uses.count = 0;
    builder->part += builder->globals.count || builder->functions.count;
    builder->globals = builder->functions = (TvMap){.arena = builder->arena};
}
