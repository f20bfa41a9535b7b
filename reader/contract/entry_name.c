#include "reader/contract/entry_name.h"

#include <ctype.h>
#include <string.h>

#include "reader/demangle.h"

#include "model/argument.h"

enum { MAX_NESTING = 32 };

typedef struct {
    TvArena *arena;
    const char *at;
    TvLeaves leaves;
    size_t owner;
} Cursor;

static bool accept(Cursor *cursor, const char *prefix) {
    size_t length = strlen(prefix);
    if (strncmp(cursor->at, prefix, length) != 0)
        return false;
    cursor->at += length;
    return true;
}

static int digit_value(char letter, int base) {
    if (isdigit((unsigned char)letter))
        return letter - '0';
    return base == 16 && letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Stops growing at 2^120. */
static bool read_digits(Cursor *cursor, int base, TvInt *value) {
    const char *start = cursor->at;
    for (*value = 0; digit_value(*cursor->at, base) >= 0; cursor->at++)
        *value = tv_min(*value * base + digit_value(*cursor->at, base), tv_power_of_two(120));
    return cursor->at != start;
}

static bool read_signed(Cursor *cursor, TvInt *value) {
    bool is_negative = accept(cursor, "_");
    if (!read_digits(cursor, 10, value))
        return false;
    *value = is_negative ? -*value : *value;
    return true;
}

/* An optional `<letter><number>`. False only where it is there but unreadable. */
static bool read_fact(Cursor *cursor, const char *letter, bool *is_present, int64_t *value) {
    TvInt number = 0;
    *is_present = accept(cursor, letter);
    if (*is_present && (!read_signed(cursor, &number) || tv_abs(number) > INT64_MAX))
        return false;
    *value = (int64_t)number;
    return true;
}

/* Escapes start with `_`, and `_z` ends the string. */
static bool skip_string(Cursor *cursor) {
    while (!accept(cursor, "_z")) {
        if (*cursor->at == '_')
            cursor->at++;
        if (*cursor->at == '\0')
            return false;
        cursor->at++;
    }
    return true;
}

static bool read_type(Cursor *cursor, TvLeaf *leaf) {
    static const struct {
        const char *name;
        TvScalar scalar;
    } types[] = {{"b8", TV_I1},
                 {"u8", TV_I8},
                 {"u16", TV_I16},
                 {"u32", TV_I32},
                 {"u64", TV_I64},
                 {"i8", TV_I8},
                 {"i16", TV_I16},
                 {"i32", TV_I32},
                 {"i64", TV_I64},
                 {"f16", TV_F16},
                 {"f32", TV_F32},
                 {"f64", TV_F64},
                 {"bf16", TV_BF16},
                 {"f8m3fn", TV_F8E4M3FN},
                 {"tf32", TV_TF32},
                 {"f8m2", TV_F8E5M2},
                 {"f8m0fnu", TV_F8E8M0FNU}};
    size_t length = strspn(cursor->at, "abcdefghijklmnopqrstuvwxyz0123456789");
    for (size_t i = 0; i < TV_COUNT_OF(types); i++) {
        if (strlen(types[i].name) == length && strncmp(cursor->at, types[i].name, length) == 0) {
            leaf->has_scalar = true;
            leaf->param.scalar = types[i].scalar;
            leaf->param.is_unsigned = *cursor->at == 'u';
        }
    }
    cursor->at += length;
    return length > 0;
}

/* `<fixed><number>` and `<multiple><number>`, for the axes in the mask. */
static bool read_extent_facts(Cursor *cursor, const char *fixed, const char *multiple, TvInt mask,
                              TvExtentFacts *axes) {
    bool is_fixed = false;
    bool has_multiple = false;
    int64_t value = 0;
    int64_t divisor = 0;
    if (!read_fact(cursor, fixed, &is_fixed, &value) ||
        !read_fact(cursor, multiple, &has_multiple, &divisor) || (has_multiple && divisor < 1))
        return false;
    for (int axis = 0; mask >> axis != 0; axis++) {
        if ((mask >> axis & 1) == 0)
            continue;
        if ((is_fixed && axes[axis].is_fixed) || (has_multiple && axes[axis].multiple != 1))
            return false;
        if (is_fixed) {
            axes[axis].is_fixed = true;
            axes[axis].value = value;
        }
        if (has_multiple)
            axes[axis].multiple = divisor;
    }
    return true;
}

static bool read_axis_facts(Cursor *cursor, TvParam *param) {
    TvInt mask = 0;
    bool has_minimum = false;
    int64_t minimum = 0;
    if (!read_digits(cursor, 16, &mask) || mask == 0 || mask >> param->rank != 0 ||
        !read_extent_facts(cursor, "s", "i", mask, param->shape) ||
        !read_extent_facts(cursor, "t", "v", mask, param->stride) ||
        !read_fact(cursor, "l", &has_minimum, &minimum))
        return false;
    for (int axis = 0; axis < param->rank; axis++)
        if (mask >> axis & 1)
            param->stride[axis].minimum = (int64_t)tv_max(param->stride[axis].minimum, minimum);
    return true;
}

static bool read_alias_groups(Cursor *cursor, TvLeaf *leaf) {
    while (accept(cursor, "g")) {
        TvInt group = 0;
        if (!read_digits(cursor, 16, &group) || group > INT64_MAX)
            return false;
        TV_PUSH(cursor->arena, leaf->alias_groups, (int64_t)group);
    }
    return true;
}

static bool read_extras(Cursor *cursor, TvLeaf *leaf) {
    TvParam *param = &leaf->param;
    bool is_aligned = false;
    int64_t alignment = 0;
    if (!read_fact(cursor, "p", &is_aligned, &alignment) || (is_aligned && alignment < 1) ||
        !read_alias_groups(cursor, leaf))
        return false;
    param->alignment = is_aligned ? alignment : 1;
    param->may_overlap_self = accept(cursor, "i");
    param->index_is_unsigned = accept(cursor, "u");
    param->index_bits = !param->index_is_unsigned && accept(cursor, "w") ? 64 : 32;
    return true;
}

static bool read_array(Cursor *cursor, TvLeaf *leaf) {
    TvInt rank = 0;
    (void)accept(cursor, "m"); /* multicast, which the slot's type also says */
    if (!read_digits(cursor, 10, &rank) || rank > TV_MAX_RANK || !read_type(cursor, leaf))
        return false;
    leaf->param.rank = (int)rank;
    while (cursor->at[0] == '_' && digit_value(cursor->at[1], 16) >= 0) {
        cursor->at++;
        if (!read_axis_facts(cursor, &leaf->param))
            return false;
    }
    if (cursor->at[0] != '_' || !islower((unsigned char)cursor->at[1]))
        return true;
    cursor->at++;
    return read_extras(cursor, leaf);
}

/* The groups of the list's own storage and those of its arrays count as one set. */
static bool read_list(Cursor *cursor, TvLeaf *leaf) {
    if (!read_alias_groups(cursor, leaf))
        return false;
    size_t own_groups = leaf->alias_groups.count;
    bool is_flagged = accept(cursor, "i");
    if (!accept(cursor, "A") || !read_array(cursor, leaf))
        return false;
    leaf->param.items_may_alias = is_flagged || leaf->alias_groups.count > own_groups;
    return true;
}

static bool read_constant(Cursor *cursor, TvLeaf *leaf) {
    TvNamedConstant *constant = &leaf->constant;
    leaf->is_constant = true;
    if (accept(cursor, "I") || accept(cursor, "B")) {
        bool is_number = read_signed(cursor, &constant->value);
        constant->has_value = tv_abs(constant->value) < tv_power_of_two(120);
        return is_number;
    }
    const char *start = cursor->at;
    if (accept(cursor, "F"))
        return read_digits(cursor, 16, &constant->value) && cursor->at - start == 17;
    if (accept(cursor, "Cs_"))
        return skip_string(cursor);
    if (accept(cursor, "Cd_"))
        return read_type(cursor, leaf);
    if (!accept(cursor, "Ce_"))
        return accept(cursor, "Cn_");
    for (int part = 0; part < 3; part++) /* module, class, member */
        if (!skip_string(cursor))
            return false;
    return true;
}

static bool read_leaf(Cursor *cursor, TvLeaf *leaf) {
    TvParam *param = &leaf->param;
    *param = tv_plain_param(TV_PARAM_SCALAR, 0);
    if (accept(cursor, "S"))
        return read_type(cursor, leaf);
    param->kind = TV_PARAM_POINTER;
    if (accept(cursor, "P")) {
        cursor->at += strspn(cursor->at, "0123456789"); /* the address space */
        return read_type(cursor, leaf);
    }
    param->kind = TV_PARAM_ARRAY;
    if (accept(cursor, "A"))
        return read_array(cursor, leaf);
    param->kind = TV_PARAM_LIST;
    return accept(cursor, "L") ? read_list(cursor, leaf) : read_constant(cursor, leaf);
}

static bool read_parameter(Cursor *cursor, const char *path, int depth) {
    bool is_dataclass = accept(cursor, "D");
    if (!is_dataclass && !accept(cursor, "T")) {
        TvLeaf leaf = {.owner = cursor->owner, .path = path};
        if (cursor->leaves.count == TV_MAX_PARAMS || !read_leaf(cursor, &leaf))
            return false;
        TV_PUSH(cursor->arena, cursor->leaves, leaf);
        return true;
    }
    for (int part = 0; is_dataclass && part < 2; part++) /* module, class */
        if (!skip_string(cursor))
            return false;
    TvInt count = 0;
    if (depth == MAX_NESTING || !read_digits(cursor, 10, &count))
        return false;
    for (size_t member = 0; member < count; member++)
        if (!read_parameter(cursor, tv_format(cursor->arena, "%s[%zu]", path, member), depth + 1))
            return false;
    return true;
}

/* The last `_K`, if a calling convention follows it; `parameters` is what comes after that. */
static const char *find_signature(const char *name, const char **parameters) {
    const char *last = NULL;
    for (const char *found = strstr(name, "_K"); found; found = strstr(found + 1, "_K"))
        last = found;
    if (!last || last[2] != 't' || !isdigit((unsigned char)last[3]))
        return NULL;
    *parameters = last + 3 + strspn(last + 3, "0123456789");
    return **parameters == '_' || **parameters == '\0' ? last : NULL;
}

/* `_Z4fill...`, or `_ZN5space4fill...` in a namespace: each part has its length in front. */
static TvNamePart find_mangled_name(const char *entry_name) {
    TvNamePart found = {entry_name, strlen(entry_name)};
    const char *end = entry_name + found.length;
    Cursor cursor = {.at = entry_name + strlen("_Z")};
    bool is_nested = accept(&cursor, "N");
    TvInt length = 0;
    (void)accept(&cursor, "L"); /* static */
    while (read_digits(&cursor, 10, &length) && length > 0 && length <= end - cursor.at) {
        found = (TvNamePart){cursor.at, (size_t)length};
        cursor.at = is_nested ? cursor.at + length : end;
    }
    return found;
}

TvNamePart tv_find_function_name(const char *entry_name) {
    static const char suffix[] = "_entry";
    const char *parameters = NULL;
    const char *signature = find_signature(entry_name, &parameters);
    size_t length = strlen(entry_name);
    if (signature)
        return (TvNamePart){entry_name, (size_t)(signature - entry_name)};
    size_t stem = length >= sizeof suffix ? length - (sizeof suffix - 1) : length;
    if (strcmp(entry_name + stem, suffix) == 0)
        return (TvNamePart){entry_name, stem};
    return strncmp(entry_name, "_Z", 2) == 0 ? find_mangled_name(entry_name)
                                             : (TvNamePart){entry_name, length};
}

const char *tv_function_name(TvArena *arena, const TvFunction *entry) {
    const char *demangled =
        tv_demangle(arena, entry->name, entry->is_overloaded ? TV_NAME_SIGNATURE : TV_NAME_INSTANCE);
    TvNamePart name = tv_find_function_name(entry->name);
    return demangled ? demangled : tv_copy_text(arena, name.start, name.length);
}

static bool is_index(const TvType *type) {
    return tv_type_is_integer(type) && type->rank == 0 && (type->scalar == TV_I32 || type->scalar == TV_I64);
}

bool tv_fit_slots(const TvFunction *entry, TvParam *param) {
    const TvValues *slots = &entry->body->arguments;
    size_t count = tv_slot_count(param->kind, param->rank);
    if (param->slot + count > slots->count)
        return false;
    const TvValue *const *own = slots->items + param->slot;
    if (own[0]->type->is_pointer != (param->kind != TV_PARAM_SCALAR))
        return false;
    for (size_t i = 1; i < count; i++)
        if (!is_index(own[i]->type) || own[i]->type->scalar != own[1]->type->scalar)
            return false;
    if (param->kind == TV_PARAM_LIST)
        return own[0]->type->scalar == TV_I64;
    param->scalar = own[0]->type->scalar;
    if (count > 1)
        param->index_bits = tv_scalar_bits(own[1]->type->scalar);
    return true;
}

/* A truth travels as i1 or i8, and a tf32 as any 32-bit float. */
static bool same_storage(TvScalar named, TvScalar slot) {
    return named == slot || (named == TV_I1 && slot == TV_I8) || (named == TV_TF32 && slot == TV_F32);
}

static bool fit_leaves(const TvFunction *entry, TvLeaves leaves) {
    size_t slot = 0;
    TV_EACH (leaf, leaves) {
        if (leaf->is_constant)
            continue;
        TvScalar named = leaf->param.scalar;
        int index_bits = leaf->param.index_bits;
        leaf->param.slot = slot;
        if (!tv_fit_slots(entry, &leaf->param) || leaf->param.index_bits != index_bits ||
            (leaf->has_scalar && !same_storage(named, leaf->param.scalar)))
            return false;
        slot += tv_slot_count(leaf->param.kind, leaf->param.rank);
    }
    return slot == entry->body->arguments.count;
}

bool tv_read_entry_name(TvArena *arena, const TvFunction *entry, TvLeaves *leaves) {
    Cursor cursor = {.arena = arena};
    if (!find_signature(entry->name, &cursor.at))
        return false;
    for (; *cursor.at != '\0'; cursor.owner++)
        if (!accept(&cursor, "_") || !read_parameter(&cursor, "", 0))
            return false;
    *leaves = cursor.leaves;
    return fit_leaves(entry, cursor.leaves);
}
