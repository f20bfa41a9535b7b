#include "reader/form.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { ANY = TV_ANY_COUNT };

static const struct {
    uint64_t number;
    int since, results, regions;
    const char *operands, *attributes, *syntax;
} ROWS[TV_OP_COUNT] = {
#define TV_OP(name, mnemonic, number, effect, since, rule, ...) {number, since, __VA_ARGS__},
#include "model/ops.def"
#undef TV_OP
};

static TvForm forms[TV_OP_COUNT];
static const TvForm *by_number[128];
static pthread_once_t forms_built = PTHREAD_ONCE_INIT;

static TvSubstring take_name(const char **text) {
    TvSubstring name = {*text, strcspn(*text, " *?=@")};
    *text += name.length;
    return name;
}

static TvField take_field(const char **text, bool is_attribute) {
    TvField field = {.name = take_name(text), .since = 1};
    field.attribute = is_attribute ? tv_find_attribute(field.name) : NULL;
    TV_REQUIRE(field.attribute || !is_attribute);
    while (**text && **text != ' ') {
        char mark = *(*text)++;
        field.is_optional |= mark == '?';
        field.is_variadic |= mark == '*';
        if (mark == '@')
            field.since = *(*text)++ - '0';
        if (mark == '=') {
            TV_REQUIRE(field.attribute);
            field.has_default = true;
            field.default_value = tv_find_word(field.attribute->words, take_name(text));
            TV_REQUIRE(field.default_value >= 0);
        }
    }
    *text += **text == ' ';
    return field;
}

static TvFields parse_fields(const char *text, bool are_attributes) {
    TvFields fields = {0};
    while (*text) {
        TV_REQUIRE(fields.count < TV_MAX_FIELDS);
        fields.items[fields.count++] = take_field(&text, are_attributes);
    }
    return fields;
}

static void build_forms(void) {
    for (TvOpcode code = 0; code < TV_OP_COUNT; code++) {
        TvForm *form = &forms[code];
        *form = (TvForm){.code = code,
                         .number = ROWS[code].number,
                         .since = ROWS[code].since,
                         .results = ROWS[code].results,
                         .regions = ROWS[code].regions,
                         .operands = parse_fields(ROWS[code].operands, false),
                         .attributes = parse_fields(ROWS[code].attributes, true),
                         .syntax = ROWS[code].syntax};
        int variadic = 0;
        int optional = 0;
        for (size_t i = 0; i < form->operands.count; i++) {
            variadic += form->operands.items[i].is_variadic;
            optional += form->operands.items[i].is_optional;
        }
        form->counts_results = variadic || form->results == ANY;
        form->counts_operands = variadic == 1 && !optional;
        form->counts_groups = variadic && !form->counts_operands;
        if (form->number < TV_COUNT_OF(by_number))
            by_number[form->number] = form;
    }
}

const TvForm *tv_form(TvOpcode code) {
    pthread_once(&forms_built, build_forms);
    return &forms[code];
}

const TvForm *tv_form_numbered(uint64_t number) {
    pthread_once(&forms_built, build_forms);
    if (number < TV_COUNT_OF(by_number))
        return by_number[number];
    for (TvOpcode code = 0; code < TV_OP_COUNT; code++)
        if (forms[code].number == number)
            return &forms[code];
    return NULL;
}

/* The table is sorted by mnemonic. */
static int compare_mnemonic(const void *key, const void *form) {
    const TvSubstring *mnemonic = key;
    const char *name = tv_op_name(((const TvForm *)form)->code);
    int order = strncmp(mnemonic->start, name, mnemonic->length);
    return order ? order : -(strlen(name) > mnemonic->length);
}

const TvForm *tv_form_named(TvSubstring mnemonic) {
    return bsearch(&mnemonic, tv_form(0), TV_OP_COUNT, sizeof *forms, compare_mnemonic);
}

const TvField *tv_find_field(const TvFields *fields, TvSubstring name) {
    for (size_t i = 0; i < fields->count; i++) {
        TvSubstring other = fields->items[i].name;
        if (other.length == name.length && !memcmp(other.start, name.start, name.length))
            return &fields->items[i];
    }
    return NULL;
}

/* NULL for a group that is no single role. */
static const TvValue **role_of(TvRoles *roles, const TvField *field) {
    static const char *const NAMES[] = {"target", "value", "expected", "mask", "padding", "token", NULL};
    const TvValue **places[] = {&roles->target, &roles->value,   &roles->expected,
                                &roles->mask,   &roles->padding, &roles->token};
    int role = tv_find_word(NAMES, field->name);
    return role < 0 ? NULL : places[role];
}

static TvValues slice(const TvValues *values, size_t start, size_t count) {
    return count ? (TvValues){values->items + start, count, count} : (TvValues){0};
}

void tv_assign_roles(TvOp *op, const TvGroups *groups) {
    const TvFields *fields = &tv_form(op->code)->operands;
    size_t start = 0;
    for (size_t i = 0; i < fields->count; start += groups->sizes[i++]) {
        const TvValue **role = role_of(&op->roles, &fields->items[i]);
        if (role && groups->sizes[i])
            *role = tv_operand(op, start);
        else if (tv_span_is(fields->items[i].name, "indices"))
            op->roles.indices = slice(&op->operands, start, groups->sizes[i]);
    }
}

static size_t count_dynamic(const int64_t *numbers, int count) {
    size_t dynamic = 0;
    for (int i = 0; numbers && i < count; i++)
        dynamic += numbers[i] == TV_DYNAMIC;
    return dynamic;
}

static size_t size_from(const TvOp *op, const TvField *field, size_t start) {
    TvRoles roles = op->roles;
    const TvValue **role = role_of(&roles, field);
    if (role)
        return *role != NULL;
    if (!field->is_variadic)
        return 1;
    if (tv_span_is(field->name, "indices"))
        return roles.indices.count;
    if (op->code != TV_OP_MAKE_TENSOR_VIEW)
        return op->operands.count - start - (roles.token != NULL);
    const TvType *view = tv_result(op, 0)->type;
    return count_dynamic(tv_span_is(field->name, "sizes") ? view->shape : view->strides, view->rank);
}

static size_t group_start(const TvOp *op, const TvField *field) {
    size_t start = 0;
    for (const TvField *earlier = tv_form(op->code)->operands.items; earlier != field; earlier++)
        start += size_from(op, earlier, start);
    return start;
}

size_t tv_group_size(const TvOp *op, const TvField *field) {
    return size_from(op, field, group_start(op, field));
}

TvValues tv_operand_group(const TvOp *op, const TvField *field) {
    return slice(&op->operands, group_start(op, field), tv_group_size(op, field));
}
