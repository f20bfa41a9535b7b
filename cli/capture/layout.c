#include "cli/capture/layout.h"

#include <string.h>

#include "model/argument.h"
#include "model/producer.h"
#include "model/usage.h"
#include "reader/contract.h"
#include "reader/contract/binder.h"
#include "reader/demangle.h"
#include "reader/print.h"

static const TvType *slot_type(const TvFunction *entry, size_t slot) {
    return entry->body->arguments.items[slot]->type;
}

static bool is_this_slot(const TvFunction *entry, const TvValue *value, size_t slot) {
    size_t found = 0;
    return tv_is_slot(entry, value, &found) && found == slot;
}

static bool is_idle_integer(const TvFunction *entry, const bool *is_live, size_t slot) {
    return slot < entry->body->arguments.count && tv_type_is_integer(slot_type(entry, slot)) &&
           !is_live[slot];
}

/* Whether each size and stride of the view is the slot that an array has there, or replaces an idle one. */
static bool views_an_array(const TvFunction *entry, const bool *is_live, const TvOp *view, size_t pointer) {
    const TvType *type = tv_result(view, 0)->type;
    size_t operand = 1;
    for (int i = 0; i < 2 * type->rank; i++) {
        size_t slot = pointer + 1 + (size_t)i;
        bool is_dynamic = (i < type->rank ? type->shape[i] : type->strides[i - type->rank]) == TV_DYNAMIC;
        if (!(is_dynamic ? is_this_slot(entry, tv_operand(view, operand++), slot)
                         : is_idle_integer(entry, is_live, slot)))
            return false;
    }
    return type->rank > 0;
}

/* The first view that makes an array of a pointer and the slots after it, or NULL. */
static const TvOp *array_view(const TvFunction *entry, const bool *is_live, size_t pointer) {
    TV_EACH (op, entry->ops)
        if ((*op)->code == TV_OP_MAKE_TENSOR_VIEW && is_this_slot(entry, tv_operand(*op, 0), pointer) &&
            views_an_array(entry, is_live, *op, pointer))
            return *op;
    return NULL;
}

/* Returns the number of slots that the parameter takes. */
static size_t guess_param(TvText *heading, const TvFunction *entry, const bool *is_live, size_t slot) {
    const TvOp *view = array_view(entry, is_live, slot);
    if (!view) {
        tv_append(heading, slot_type(entry, slot)->is_pointer ? "pointer" : "scalar");
        return 1;
    }
    int rank = tv_result(view, 0)->type->rank;
    bool is_partition = true;
    for (size_t i = tv_slot_count(TV_PARAM_ARRAY, rank); i < tv_slot_count(TV_PARAM_PARTITION, rank); i++)
        is_partition &= is_idle_integer(entry, is_live, slot + i) &&
                        slot_type(entry, slot + i)->scalar == slot_type(entry, slot + 1)->scalar;
    tv_appendf(heading, "%s(%d)", is_partition ? "partition" : "array", rank);
    return tv_slot_count(is_partition ? TV_PARAM_PARTITION : TV_PARAM_ARRAY, rank);
}

static void guess_params(TvText *heading, const TvFunction *entry) {
    const bool *is_live = tv_live_values(heading->arena, entry);
    tv_append(heading, "params:  # a guess from the dump, which has neither names nor kinds: check them\n");
    for (size_t slot = 0, number = 0; slot < entry->body->arguments.count; number++) {
        tv_appendf(heading, "  - arg%zu: ", number);
        slot += guess_param(heading, entry, is_live, slot);
        tv_append(heading, "\n");
    }
}

/* The slots' types and divisors, and the first tiling of a tensor, where a compiler's generics end up. */
static const char *guess_identity(TvArena *arena, const TvModule *module, const TvFunction *entry) {
    TvText text = {.arena = arena};
    int64_t *divisors = TV_NEW_ARRAY(arena, int64_t, entry->body->arguments.count);
    const TvType *tiling = NULL;
    TV_EACH (each, entry->ops) {
        const TvOp *op = *each;
        size_t slot = 0;
        if (op->code == TV_OP_ASSUME && op->attributes.predicate.kind == TV_ASSUME_DIV_BY &&
            tv_is_slot(entry, tv_operand(op, 0), &slot))
            divisors[slot] = (int64_t)tv_max(divisors[slot], op->attributes.predicate.divisor);
        if (op->code == TV_OP_MAKE_PARTITION_VIEW && !tiling)
            tiling = tv_result(op, 0)->type;
    }
    tv_append(&text, module->name ? module->name : "");
    for (size_t slot = 0; slot < entry->body->arguments.count; slot++)
        tv_appendf(&text, "; %s%s/%lld", slot_type(entry, slot)->is_pointer ? "*" : "",
                   tv_scalar_name(slot_type(entry, slot)->scalar), (long long)tv_max(divisors[slot], 1));
    for (int axis = 0; tiling && axis < tiling->rank; axis++)
        tv_appendf(&text, "; %lld of %lld", (long long)tiling->shape[axis],
                   (long long)tiling->tensor->shape[axis]);
    return tv_text_string(&text);
}

/* C++ passes bare pointers and scalars. */
static void list_slots(TvText *heading, const TvFunction *entry) {
    tv_append(heading, entry->body->arguments.count ? "params:\n" : "");
    for (size_t slot = 0; slot < entry->body->arguments.count; slot++)
        tv_appendf(heading, "  - arg%zu: %s\n", slot,
                   slot_type(entry, slot)->is_pointer ? "pointer" : "scalar");
}

/* nvcc mangles a hash of the source into an anonymous namespace. */
static const char *cpp_identity(TvArena *arena, const TvFunction *entry) {
    const char *signature = tv_demangle(arena, entry->name, TV_NAME_SIGNATURE);
    return !signature || strstr(entry->name, "_GLOBAL__N") ? signature : entry->name;
}

/* Python allows names that a contract's expressions keep for themselves. */
static void name_params(TvText *heading, const json_t *params) {
    tv_append(heading, "params: [");
    TV_EACH_JSON (param, params) {
        const char *name = tv_json_text(param, "name");
        if (!tv_is_name(name) || strcmp(name, "grid") == 0)
            name = tv_format(heading->arena, "%s_", name);
        tv_appendf(heading, "%s%s%s", param_index ? ", " : "",
                   tv_is_name(name) ? name : tv_format(heading->arena, "arg%zu", param_index),
                   tv_json_flag(param, "is_constant") ? ": constant" : "");
    }
    tv_append(heading, "]\n");
}

static void name_constants(TvText *heading, json_t *constants) {
    const char *name, *separator = "constants: {";
    const json_t *value;
    json_object_foreach(constants, name, value) {
        if (tv_is_name(name)) {
            tv_appendf(heading, "%s%s: %lld", separator, name, json_integer_value(value));
            separator = ", ";
        }
    }
    tv_append(heading, *separator == ',' ? "}\n" : "");
}

static const TvProblem *bind_heading(TvArena *arena, const TvProblem *bare, const TvText *heading,
                                     TvError *error) {
    const TvContractFile *contract =
        tv_read_contract(arena, bare->function_name, heading->bytes, heading->length, error);
    return contract ? tv_bind_problem(arena, bare->module, bare->entry, contract, error) : NULL;
}

bool tv_find_layout(TvArena *arena, const TvModule *module, const TvFunction *entry, const json_t *about,
                    TvLayout *layout, TvError *error) {
    const TvProblem *bare = tv_bind_problem(arena, module, entry, NULL, error);
    if (!bare)
        return false;
    TvText heading = {.arena = arena};
    if (tv_is_name(bare->function_name))
        tv_appendf(&heading, "kernel: %s\n", bare->function_name);
    const char *compiler = tv_json_has(about, "compiler")
                               ? tv_format(arena, "compiler: %s\n", tv_json_text(about, "compiler"))
                               : NULL;
    tv_append(&heading, compiler ? compiler : "");
    const char *cpp = cpp_identity(arena, entry);
    if (!about && tv_is_cpp(entry))
        list_slots(&heading, entry);
    else if (!bare->name_states_facts && !compiler)
        guess_params(&heading, entry);
    else if (about)
        name_params(&heading, json_object_get(about, "params"));
    name_constants(&heading, json_object_get(about, "constants"));
    *layout = (TvLayout){.heading = tv_text_string(&heading),
                         .compiler = compiler,
                         .identity = about ? tv_format(arena, "%s", tv_json_text(about, "identity"))
                                     : cpp ? cpp
                                     : bare->name_states_facts ? entry->name
                                                               : guess_identity(arena, module, entry),
                         .problem = heading.length ? bind_heading(arena, bare, &heading, error) : bare};
    return layout->problem != NULL;
}

TvSlotPlan tv_plan_slot(const TvFunction *entry, size_t slot) {
    const TvType *type = slot_type(entry, slot);
    size_t bytes =
        type->is_pointer ? sizeof(uint64_t) : (size_t)(tv_scalar_storage_bits(type->scalar) + 7) / 8;
    return (TvSlotPlan){(uint32_t)bytes, type->is_pointer};
}
