/* Matching a contract's `params` with the entry name's parameters, or else with the entry's slots. */
#include <string.h>

#include "base/spelling.h"
#include "base/text.h"
#include "model/argument.h"
#include "reader/contract/binder.h"

/* One entry of `params`. */
typedef struct {
    const TvYaml *name;
    bool has_kind, is_constant;
    TvParamKind kind;
    int rank;
} Declaration;

typedef TV_LIST(Declaration) Declarations;

static const char *const kind_names[] = {"scalar", "pointer", "array", "partition", "list"};

static const char *kind_text(TvArena *arena, TvParamKind kind, int rank) {
    return kind <= TV_PARAM_POINTER ? kind_names[kind] : tv_format(arena, "%s(%d)", kind_names[kind], rank);
}

static bool read_kind(const TvBinder *binder, const TvYaml *node, Declaration *declaration) {
    if (!tv_yaml_expect(&binder->file, node, TV_YAML_SCALAR, "a kind of parameter, such as array(2)"))
        return false;
    TvText text = {.arena = binder->arena};
    for (const char *letter = node->text; *letter; letter++)
        if (*letter != ' ')
            tv_append_bytes(&text, letter, 1);
    TvSpelling spelling = {.word = tv_text_string(&text)};
    declaration->has_kind = true;
    declaration->is_constant = strcmp(spelling.word, "constant") == 0;
    tv_consider_spelling(&spelling, "constant");
    for (TvParamKind kind = TV_PARAM_SCALAR; kind <= TV_PARAM_LIST && !declaration->is_constant; kind++) {
        for (int rank = 0; rank <= (kind <= TV_PARAM_POINTER ? 0 : TV_MAX_RANK); rank++) {
            const char *candidate = kind_text(binder->arena, kind, rank);
            if (strcmp(candidate, spelling.word) == 0) {
                declaration->kind = kind;
                declaration->rank = rank;
                return true;
            }
            if (rank > 0 || kind <= TV_PARAM_POINTER)
                tv_consider_spelling(&spelling, candidate);
        }
    }
    return declaration->is_constant ||
           tv_yaml_fail(&binder->file, node,
                        "`%.60s` is not scalar, pointer, array(n), partition(n), list(n) or constant%s",
                        node->text, tv_spelling_hint(binder->arena, &spelling));
}

static bool declare(const TvBinder *binder, const TvYaml *name, const TvYaml *kind,
                    Declarations *declarations) {
    Declaration declaration = {.name = name};
    if (!tv_yaml_expect(&binder->file, name, TV_YAML_SCALAR, "a name, or `name: kind`") ||
        (kind && kind->kind != TV_YAML_NULL && !read_kind(binder, kind, &declaration)))
        return false;
    if (declarations->count == TV_MAX_PARAMS)
        return tv_yaml_fail(&binder->file, name, "there are more than %d parameters", TV_MAX_PARAMS);
    TV_PUSH(binder->arena, *declarations, declaration);
    return true;
}

static bool read_declarations(const TvBinder *binder, const TvYaml *params, Declarations *declarations) {
    TvYamlNodes entries = tv_yaml_items(binder->arena, params);
    TV_EACH (entry, entries) {
        if ((*entry)->kind != TV_YAML_MAP && !declare(binder, *entry, NULL, declarations))
            return false;
        for (size_t i = 0; i < (*entry)->keys.count; i++)
            if (!declare(binder, (*entry)->keys.items[i], (*entry)->items.items[i], declarations))
                return false;
    }
    return true;
}

static bool check_name(const TvBinder *binder, const TvYaml *at, const char *name) {
    size_t param = 0;
    if (!tv_is_name(name))
        return tv_yaml_fail(&binder->file, at, "`%.60s` cannot be a name in an expression", name);
    return (!tv_find_param(binder->problem, name, &param) && !tv_find_constant(binder->problem, name)) ||
           tv_yaml_fail(&binder->file, at, "two parameters are named `%.60s`", name);
}

static bool add_leaf(TvBinder *binder, const TvYaml *at, const char *name, TvLeaf leaf) {
    if (at && !check_name(binder, at, name))
        return false;
    leaf.constant.name = leaf.param.name = name;
    if (leaf.is_constant)
        TV_PUSH(binder->arena, binder->problem->constants, leaf.constant);
    else
        TV_PUSH(binder->arena, binder->problem->params, leaf.param);
    return true;
}

static bool add_unnamed(TvBinder *binder, TvLeaf leaf) {
    size_t count = binder->problem->params.count;
    const char *const *names = binder->problem->entry->slot_names;
    bool is_named = names && tv_is_name(names[count]);
    return add_leaf(binder, NULL, is_named ? names[count] : tv_format(binder->arena, "arg%zu", count), leaf);
}

static bool agrees(const Declaration *declaration, const TvLeaf *leaf) {
    if (!declaration->has_kind || declaration->is_constant || leaf->is_constant)
        return !declaration->has_kind || declaration->is_constant == leaf->is_constant;
    return declaration->kind == leaf->param.kind && declaration->rank == leaf->param.rank;
}

/* The ways to read `params` against an entry name, in the order in which they are tried. */
typedef struct {
    bool bare_constants; /* a bare name may stand for a constant; then none is left out but at the end */
    bool whole_tuples;   /* one name stands for all members of a tuple or dataclass */
} Reading;

static const Reading readings[] = {{false, false}, {true, false}, {false, true}, {true, true}};

static bool is_all_constant(TvLeaves leaves, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        if (!leaves.items[i].is_constant)
            return false;
    return true;
}

/* Gives each leaf its declaration, or NULL. Returns the number of declarations that were used, or SIZE_MAX
 * where a parameter is left without one. */
static size_t match(Declarations declarations, TvLeaves leaves, Reading reading,
                    const Declaration **matched) {
    size_t used = 0;
    for (size_t first = 0, end = 1; first < leaves.count; first = end++) {
        while (reading.whole_tuples && end < leaves.count &&
               leaves.items[end].owner == leaves.items[first].owner)
            end++;
        const Declaration *next = used < declarations.count ? &declarations.items[used] : NULL;
        bool is_constant = is_all_constant(leaves, first, end);
        if (!next && !is_constant)
            return SIZE_MAX;
        if (next && is_constant && !next->is_constant && (next->has_kind || !reading.bare_constants))
            next = NULL;
        used += next != NULL;
        for (size_t i = first; i < end; i++)
            matched[i] = next;
    }
    return used;
}

static const char *describe_leaves(TvArena *arena, TvLeaves leaves) {
    TvText text = {.arena = arena};
    TV_EACH (leaf, leaves)
        tv_appendf(&text, "%s%s", text.length > 0 ? ", " : "",
                   leaf->is_constant ? "constant" : kind_text(arena, leaf->param.kind, leaf->param.rank));
    return text.length > 0 ? tv_text_string(&text) : "no parameters";
}

static bool name_leaves(TvBinder *binder, TvLeaves leaves, Reading reading, const Declaration **matched) {
    for (size_t i = 0; i < leaves.count; i++) {
        const TvLeaf *leaf = &leaves.items[i];
        if (!matched[i])
            continue;
        const TvYaml *name = matched[i]->name;
        if (!agrees(matched[i], leaf))
            return tv_yaml_fail(&binder->file, name, "the entry name makes `%.60s` %s; it has: %.600s",
                                name->text,
                                describe_leaves(binder->arena, (TvLeaves){leaves.items + i, 1, 1}),
                                describe_leaves(binder->arena, leaves));
        const char *full =
            tv_format(binder->arena, "%s%s", name->text, reading.whole_tuples ? leaf->path : "");
        if (!add_leaf(binder, name, full, *leaf))
            return false;
    }
    return true;
}

/* A constant whose value the contract gives need not be in the entry name. */
static bool is_given(const TvBinder *binder, const Declaration *declaration) {
    return declaration->is_constant &&
           tv_yaml_get(tv_yaml_get(binder->document, "constants"), declaration->name->text);
}

static bool bind_to_name(TvBinder *binder, const TvYaml *params, Declarations declarations, TvLeaves leaves) {
    const Declaration **matched = TV_NEW_ARRAY(binder->arena, const Declaration *, leaves.count);
    Declarations not_given = {0};
    TV_EACH (declaration, declarations)
        if (!is_given(binder, declaration))
            TV_PUSH(binder->arena, not_given, *declaration);
    const Declarations choices[] = {declarations, not_given};
    for (size_t choice = 0; choice < TV_COUNT_OF(choices); choice++)
        for (size_t i = 0; i < TV_COUNT_OF(readings); i++)
            if (match(choices[choice], leaves, readings[i], matched) == choices[choice].count)
                return name_leaves(binder, leaves, readings[i], matched);
    return tv_yaml_fail(
        &binder->file, params, "`params`, with %zu name%s, does not fit the entry name, which has: %.600s",
        declarations.count, declarations.count == 1 ? "" : "s", describe_leaves(binder->arena, leaves));
}

static const char *describe_slots(const TvBinder *binder, size_t first, size_t count) {
    const TvValues *slots = &binder->problem->entry->body->arguments;
    TvText text = {.arena = binder->arena};
    for (size_t slot = first; slot < slots->count && slot - first < count; slot++) {
        const TvType *type = slots->items[slot]->type;
        tv_appendf(&text, type->is_pointer ? "%sptr<%s>" : "%s%s", slot > first ? ", " : "",
                   tv_scalar_name(type->scalar));
    }
    return text.length > 0 ? tv_text_string(&text) : "nothing";
}

/* Nothing is known of a list's arrays, so they may share storage, as they may in cuTile Python. */
static bool take_slots(const TvBinder *binder, const Declaration *declaration, size_t slot, TvParam *param) {
    const TvValues *slots = &binder->problem->entry->body->arguments;
    bool is_pointer = slot < slots->count && slots->items[slot]->type->is_pointer;
    *param = declaration->has_kind ? tv_plain_param(declaration->kind, declaration->rank)
                                   : tv_plain_param(is_pointer ? TV_PARAM_POINTER : TV_PARAM_SCALAR, 0);
    param->slot = slot;
    param->items_may_alias = param->kind == TV_PARAM_LIST;
    return tv_fit_slots(binder->problem->entry, param);
}

static bool bind_to_slots(TvBinder *binder, const TvYaml *params, Declarations declarations) {
    size_t total = binder->problem->entry->body->arguments.count;
    size_t slot = 0;
    TV_EACH (declaration, declarations) {
        TvLeaf leaf = {.is_constant = declaration->is_constant};
        const TvYaml *name = declaration->name;
        if (!leaf.is_constant && !take_slots(binder, declaration, slot, &leaf.param))
            return tv_yaml_fail(
                &binder->file, name, "`%.60s` cannot be %s: from slot %zu on, the entry has %s", name->text,
                kind_text(binder->arena, leaf.param.kind, leaf.param.rank), slot,
                describe_slots(binder, slot, tv_slot_count(leaf.param.kind, leaf.param.rank)));
        slot += leaf.is_constant ? 0 : tv_slot_count(leaf.param.kind, leaf.param.rank);
        if (!add_leaf(binder, name, name->text, leaf))
            return false;
    }
    return slot == total ||
           tv_yaml_fail(
               &binder->file, params,
               "`params` covers %zu of the entry's %zu slots (%.500s); the dump does not tell the layout, so "
               "an array needs its kind, as in `x: array(2)`",
               slot, total, describe_slots(binder, 0, total));
}

static bool bind_unnamed(TvBinder *binder, TvLeaves leaves) {
    if (binder->problem->name_states_facts) {
        TV_EACH (leaf, leaves)
            if (!leaf->is_constant)
                add_unnamed(binder, *leaf);
        return true;
    }
    for (size_t slot = 0; slot < binder->problem->entry->body->arguments.count; slot++) {
        TvLeaf leaf = {0};
        TV_REQUIRE(take_slots(binder, &(Declaration){0}, slot, &leaf.param));
        add_unnamed(binder, leaf);
    }
    return true;
}

static bool bind_constant(TvBinder *binder, const TvYaml *name, const TvYaml *node) {
    TvInt limit = tv_power_of_two(120);
    TvLeaf leaf = {.is_constant = true, .constant.has_value = true};
    if (!tv_bind_integer(binder, node, -limit, limit, &leaf.constant.value))
        return false;
    TV_EACH (known, binder->problem->constants) {
        if (strcmp(known->name, name->text) != 0)
            continue;
        if (known->has_value && known->value != leaf.constant.value)
            return tv_yaml_fail(&binder->file, node, "the entry name says that `%s` is %s", known->name,
                                tv_int_text(binder->arena, known->value));
        *known = (TvNamedConstant){known->name, true, leaf.constant.value};
        return true;
    }
    return add_leaf(binder, name, name->text, leaf);
}

static bool bind_constants(TvBinder *binder) {
    const TvYaml *constants = tv_yaml_get(binder->document, "constants");
    if (!constants)
        return true;
    if (!tv_yaml_expect(&binder->file, constants, TV_YAML_MAP, "constants by name, such as {TILE: 64}"))
        return false;
    if (constants->keys.count > TV_MAX_PARAMS)
        return tv_yaml_fail(&binder->file, constants, "there are more than %d constants", TV_MAX_PARAMS);
    for (size_t i = 0; i < constants->keys.count; i++)
        if (!bind_constant(binder, constants->keys.items[i], constants->items.items[i]))
            return false;
    return true;
}

static bool share_a_group(const TvLeaf *a, const TvLeaf *b) {
    TV_EACH (left, a->alias_groups)
        TV_EACH (right, b->alias_groups)
            if (*left == *right)
                return true;
    return false;
}

static void bind_alias_groups(TvBinder *binder, TvLeaves leaves) {
    TvProblem *problem = binder->problem;
    size_t count = problem->params.count;
    problem->aliasing = binder->aliasing = TV_NEW_ARRAY(binder->arena, TvAliasing, count * count);
    TV_EACH (a, leaves)
        TV_EACH (b, leaves)
            if (a != b && share_a_group(a, b))
                binder->aliasing[tv_slot(problem, a->param.slot).param * count +
                                 tv_slot(problem, b->param.slot).param] = TV_ALIAS_ANY;
}

bool tv_bind_params(TvBinder *binder) {
    TvProblem *problem = binder->problem;
    const TvYaml *params = tv_yaml_get(binder->document, "params");
    TvLeaves leaves = {0};
    Declarations declarations = {0};
    problem->name_states_facts =
        !problem->entry->triton && tv_read_entry_name(binder->arena, problem->entry, &leaves);
    if (!problem->name_states_facts)
        leaves = (TvLeaves){0};
    if (!read_declarations(binder, params, &declarations))
        return false;
    bool is_bound = !params                      ? bind_unnamed(binder, leaves)
                    : problem->name_states_facts ? bind_to_name(binder, params, declarations, leaves)
                                                 : bind_to_slots(binder, params, declarations);
    if (!is_bound || !bind_constants(binder))
        return false;
    bind_alias_groups(binder, leaves);
    return true;
}
