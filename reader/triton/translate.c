/* The translation's outline: modules, entries, and what is the same for every operation. */
#include <string.h>

#include "reader/triton/translator.h"
#include "reader/triton/triton.h"
#include "reader/validate/validate.h"

/* Inlining goes back and forth in the text, and lines are counted on the way. */
enum { MAX_DISTANCE = 4 * TV_MAX_DUMP_BYTES };

/* These change no address, no integer and no order. */
static const char *const ADVICE[] = {"cache",
                                     "cacheModifier",
                                     "cachePolicy",
                                     "constraints",
                                     "efficient_layout",
                                     "evict",
                                     "evictionPolicy",
                                     "fastmath",
                                     "libname",
                                     "libpath",
                                     "llvm.loop_annotation",
                                     "maxNumImpreciseAcc",
                                     "packed_element",
                                     "tt.disable_licm",
                                     "tt.disallow_acc_multi_buffer",
                                     "tt.loop_unroll_factor",
                                     NULL};

static const char *const TERMINATORS[] = {"cf.br",     "cf.cond_br",       "scf.condition",  "scf.yield",
                                          "tt.return", "tt.reduce.return", "tt.scan.return", NULL};

static void refuse_unsupported(TvTranslator *t, TvTtirTypes types) {
    TV_EACH (type, types)
        if (type->unsupported)
            tv_ttir_give_up(t, tv_format(t->arena, "uses the type %.80s, which this release does not know",
                                         type->unsupported));
}

static void take_in_hand(TvTranslator *t, TvTtirOp *op) {
    size_t distance = op->offset > t->last_offset ? op->offset - t->last_offset : t->last_offset - op->offset;
    tv_spend(t->builder, op->offset, &t->distance, distance, MAX_DISTANCE, "bytes of inlined code");
    tv_spend(t->builder, op->offset, &t->steps, 1, TV_MAX_OPS, "operations");
    t->op = op;
    t->last_offset = op->offset;
    t->location = tv_inlined_location(t->builder, op->offset, op->source, t->frame.call_site);
    refuse_unsupported(t, op->types);
}

/* Most operations write their result's type last. Where they do not, it follows from their operands. */
static TvTtirTypes result_types(TvTranslator *t, TvValues results) {
    static const char *const DERIVED[] = {"arith.cmpf", "arith.cmpi", "tt.addptr",
                                          "tt.load",    "tt.unsplat", NULL};
    const TvTtirOp *op = t->op;
    size_t named = 0;
    TV_EACH (name, op->results)
        named += name->number;
    TvTtirTypes types = {0};
    if (tv_find_word(DERIVED, op->name) >= 0 || tv_span_is(op->name, "tt.split") || !op->types.count) {
        TV_EACH (result, results)
            TV_PUSH(t->arena, types, (TvTtirType){.tile = (*result)->type});
    } else if (named && named <= op->types.count) {
        size_t first = tv_span_is(op->name, "scf.for") ? 0 : op->types.count - named;
        types = (TvTtirTypes){op->types.items + first, named, 0};
    }
    return types;
}

/* tl.multiple_of on a scalar is a promise like any other. A hint on a loop's argument ends in its number. */
static void take_hints(TvTranslator *t, TvValues results) {
    static const char *const HINTS[] = {"tt.constancy", "tt.contiguity", "tt.divisibility"};
    TvScanner value;
    if (results.count == 1 && !results.items[0]->type->rank && !t->folds &&
        tv_ttir_value(t, "tt.divisibility", &value)) {
        if (tv_accept(&value, "dense"))
            tv_expect(&value, "<");
        const TvValue *plain = results.items[0];
        results.items[0] = tv_emit_multiple(t, plain, (int64_t)tv_scan_integer(&value, 0, INT64_MAX));
        t->builder->function->has_layout_hints |= results.items[0] == plain;
    }
    TV_EACH (attribute, t->op->attributes)
        for (size_t i = 0; i < TV_COUNT_OF(HINTS) && !attribute->is_taken; i++)
            if (!strncmp(attribute->key.start, HINTS[i], strlen(HINTS[i])))
                attribute->is_taken = t->builder->function->has_layout_hints = true;
}

static void translate_op(TvTranslator *t) {
    TvValues results = {0};
    if (!tv_translate_arithmetic(t, &results) && !tv_translate_shape(t, &results) &&
        !tv_translate_memory(t, &results) && !tv_translate_control(t, &results))
        tv_ttir_give_up(t, "is an operation that this release does not know");
    if (t->builder->failed)
        return;
    results.items = tv_duplicate(t->arena, results.items, results.count, sizeof *results.items);
    take_hints(t, results);
    TV_EACH (attribute, t->op->attributes)
        if (!attribute->is_taken && tv_find_word(ADVICE, attribute->key) < 0)
            tv_ttir_give_up(t, tv_format(t->arena, "has `%.*s`, which this release does not know",
                                         (int)attribute->key.length, attribute->key.start));
    static const char *const WITH_REGIONS[] = {"scf.for",   "scf.if",  "scf.while", "tt.map_elementwise",
                                               "tt.reduce", "tt.scan", NULL};
    if (t->op->successors.count || (t->op->regions.count && tv_find_word(WITH_REGIONS, t->op->name) < 0))
        tv_ttir_expected(t, "no region and no label");
    tv_ttir_define(t, t->op->results, result_types(t, results), results);
}

TvTtirOp *tv_translate_block(TvTranslator *t, const TvTtirBlock *block) {
    refuse_unsupported(t, block->types);
    for (size_t i = 0; i < block->ops.count && !t->builder->failed; i++) {
        take_in_hand(t, block->ops.items[i]);
        if (t->builder->failed)
            break;
        if (tv_find_word(TERMINATORS, t->op->name) < 0)
            translate_op(t);
        else if (i + 1 == block->ops.count && !t->op->regions.count)
            return t->op;
        else
            tv_ttir_expected(t, "to be the last operation of its block");
    }
    return NULL;
}

/* A descriptor from the host is followed by its sizes and strides, and its own slot stands for the base. */
static TvValues add_parameters(TvTranslator *t, const TvTtirBlock *block) {
    TvValues slots = {0}, parts = {0};
    const char **names = TV_NEW_ARRAY(t->arena, const char *, block->types.count);
    TV_EACH (type, block->types) {
        TvSubstring name = block->arguments.items[slots.count].name;
        names[slots.count] = name.length ? tv_copy_text(t->arena, name.start + 1, name.length - 1) : "";
        TV_PUSH(t->arena, slots,
                tv_add_argument(t->builder, t->op->offset,
                                tv_ttir_part_types(t, (TvTtirTypes){type, 1, 0}).items[0]));
    }
    t->builder->function->slot_names = names;
    for (size_t i = 0; i < slots.count; i++)
        slots.items[i] = tv_emit_multiple(t, slots.items[i], block->divisors.items[i]);
    for (size_t i = 0; i < slots.count; i++) {
        const TvTtirType *type = &block->types.items[i];
        TV_PUSH(t->arena, parts, slots.items[i]);
        if (!type->is_descriptor)
            continue;
        TV_PUSH(t->arena, parts, tv_emit_bits(t, tv_scalar_tile(t, type->tile->scalar), 0));
        for (size_t extent = i + 1; extent <= i + 2 * (size_t)type->tile->rank && extent < slots.count;
             extent++)
            TV_PUSH(t->arena, parts, slots.items[extent]);
    }
    return parts;
}

static void translate_entry(TvTranslator *t, const TvTtirFunction *entry) {
    TvTtirOp header = {
        .name = {"tt.func", strlen("tt.func")}, .spelling = "tt.func", .offset = entry->offset};
    TvFunction *function = tv_begin_function(t->builder, entry->offset);
    function->name = entry->name;
    function->is_entry = true;
    function->source = t->location = entry->source;
    function->triton = t->source = TV_NEW(t->arena, TvTritonSource);
    t->source->function = function;
    t->frame = (TvCallFrame){.values.arena = t->arena};
    t->op = &header;
    if (entry->results.count)
        tv_ttir_expected(t, "a kernel to have no results");
    TvValues parameters = add_parameters(t, entry->body.items);
    tv_emit_op(t, TV_OP_RETURN, tv_translate_body(t, entry, parameters, true));
    if (t->builder->gave_up)
        t->source->marks.count = 0;
    tv_recover(t->builder, entry->offset);
    tv_end_function(t->builder, entry->offset);
    t->op = NULL;
}

bool tv_is_ttir(const char *text) {
    return strstr(text, "tt.func ") && !strstr(text, "entry @") && !strstr(text, "cuda_tile.module");
}

void tv_read_ttir(TvBuilder *builder, const char *text) {
    builder->text = text;
    builder->module->dialect = TV_DIALECT_TRITON;
    TvParser parser = {.scanner = {builder, text, 0}, .builder = builder};
    TvTranslator t = {.parser = &parser, .builder = builder, .arena = builder->arena};
    tv_find_aliases(&parser, 0);
    for (TvTtirModule module; tv_parse_ttir_module(&parser, &module); tv_end_module(builder)) {
        t.functions = (TvMap){.arena = builder->arena};
        TV_EACH (function, module) {
            void **place = tv_map_place(&t.functions, function->name, strlen(function->name));
            if (*place)
                tv_reject(builder, function->offset,
                          "expected a new name, but there is already a function @%s", function->name);
            *place = function;
        }
        TV_EACH (function, module)
            if (function->is_public && !builder->failed)
                translate_entry(&t, function);
    }
    if (!builder->module->functions.count)
        tv_reject(builder, 0, "expected Triton's IR, but found no `tt.func public`");
    tv_validate(builder);
    TV_EACH (function, builder->module->functions)
        if (!builder->failed)
            *function = tv_order_triton(builder->arena, *function, (TvCompiler){0});
}
