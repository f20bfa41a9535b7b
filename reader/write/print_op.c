/* One operation as text, up to its regions: by its syntax in model/ops.def, or by hand. */
#include <string.h>

#include "base/error.h"
#include "reader/write/printer.h"

/* Arguments of a function are numbered from 0, so its parameters are %arg0 and on, as everywhere else. */
static void print_value(TvText *text, const TvValue *value) {
    tv_appendf(text, value->op ? "%%%zu" : "%%arg%zu", value->id);
}

static void print_values(TvText *text, TvValues values) {
    for (size_t i = 0; i < values.count; i++) {
        tv_append(text, i ? ", " : "");
        print_value(text, values.items[i]);
    }
}

void tv_print_types_of(TvText *text, TvValues values) {
    for (size_t i = 0; i < values.count; i++) {
        tv_append(text, i ? ", " : "");
        tv_print_type(text, values.items[i]->type);
    }
}

void tv_print_arguments(TvText *text, const TvRegion *region) {
    tv_append(text, "(");
    TV_EACH (argument, region->arguments) {
        tv_append(text, (*argument)->position ? ", " : "");
        print_value(text, *argument);
        tv_append(text, ": ");
        tv_print_type(text, (*argument)->type);
    }
    tv_append(text, ")");
}

static bool have_one_type(TvValues values) {
    TV_EACH (value, values)
        if ((*value)->type != values.items[0]->type)
            return false;
    return true;
}

/* What a `%` or `!` of a syntax names. Results and indices that are alike have their type written once. */
static TvValues find_values(const TvOp *op, TvSubstring name, bool for_types) {
    const TvField *field = tv_find_field(&tv_form(op->code)->operands, name);
    TvValues values = field ? tv_operand_group(op, field) : op->results;
    if (for_types && values.count && (tv_span_is(name, "result") || tv_span_is(name, "indices")) &&
        have_one_type(values))
        values.count = 1;
    return values;
}

/* Returns whether there was anything to print. */
static bool print_reference(TvText *text, const TvOp *op, char sigil, TvSubstring name) {
    if (sigil != '$') {
        TvValues values = find_values(op, name, sigil == '!');
        (sigil == '!' ? tv_print_types_of : print_values)(text, values);
        return values.count;
    }
    const TvField *field = tv_find_field(&tv_form(op->code)->attributes, name);
    TV_REQUIRE(field);
    bool is_stated = tv_is_stated(op, field);
    if (is_stated)
        tv_print_attribute(text, op, field->attribute);
    return is_stated;
}

static void print_by_syntax(TvText *text, const TvOp *op, const char *syntax) {
    size_t group_start = 0;
    bool group_is_whole = true;
    while (*syntax) {
        size_t plain = strcspn(syntax, "()%!$");
        tv_append_bytes(text, syntax, plain);
        syntax += plain;
        char mark = *syntax;
        syntax += mark != '\0';
        if (mark == '(') {
            group_start = text->length;
            group_is_whole = true;
        } else if (mark == ')' && !group_is_whole) {
            text->bytes[text->length = group_start] = '\0';
        } else if (mark && mark != ')') {
            TvSubstring name = {syntax, strspn(syntax, "abcdefghijklmnopqrstuvwxyz_")};
            group_is_whole &= print_reference(text, op, mark, name);
            syntax += name.length;
        }
    }
}

static void print_carried(TvText *text, const TvOp *op, size_t first_argument, size_t first_operand) {
    for (size_t i = 0; first_operand + i < op->operands.count; i++) {
        tv_append(text, i ? ", " : "iter_values(");
        print_value(text, op->regions.items[0]->arguments.items[first_argument + i]);
        tv_append(text, " = ");
        print_value(text, tv_operand(op, first_operand + i));
    }
    tv_append(text, ")");
}

static void print_result_tuple(TvText *text, const TvOp *op) {
    tv_append(text, " -> (");
    tv_print_types_of(text, op->results);
    tv_append(text, ")");
}

static void print_for(TvText *text, const TvOp *op) {
    print_by_syntax(text, op, "($unsigned )");
    print_value(text, op->regions.items[0]->arguments.items[0]);
    tv_append(text, " in (");
    print_by_syntax(text, op, "%lower to %upper, step %step");
    tv_append(text, ") : ");
    tv_print_type(text, tv_operand(op, 0)->type);
    if (!op->results.count)
        return;
    tv_append(text, " ");
    print_carried(text, op, 1, 3);
    print_result_tuple(text, op);
}

static void print_loop(TvText *text, const TvOp *op) {
    if (op->operands.count)
        print_carried(text, op, 0, 0);
    print_by_syntax(text, op, op->operands.count ? " : !initial( -> !results)" : "(: !results)");
}

static void print_extents(TvText *text, const TvOp *op, const int64_t *extents, size_t *next_operand) {
    for (int axis = 0; axis < tv_result(op, 0)->type->rank; axis++) {
        tv_append(text, axis ? ", " : "");
        if (extents[axis] == TV_DYNAMIC)
            print_value(text, tv_operand(op, (*next_operand)++));
        else
            tv_print_numbers(text, extents + axis, 1, "");
    }
}

static void print_tensor_view(TvText *text, const TvOp *op) {
    const TvType *view = tv_result(op, 0)->type;
    size_t next_operand = 1;
    print_by_syntax(text, op, "%base, shape = [");
    print_extents(text, op, view->shape, &next_operand);
    tv_append(text, "], strides = [");
    print_extents(text, op, view->strides, &next_operand);
    tv_append(text, "] : ");
    /* The base's type is written only where it has an attribute, and the one type of the rest once. */
    size_t first = tv_operand(op, 0)->type->pointer_attribute ? 0 : 1;
    size_t end = next_operand > 1 ? 2 : 1;
    tv_print_types_of(text, (TvValues){op->operands.items + first, end - first, 0});
    tv_append(text, first < end ? " -> " : "");
    tv_print_type(text, view);
}

static void print_call(TvText *text, const TvOp *op) {
    print_by_syntax(text, op, "$name(<[$const_args]>)");
    tv_append(text, "(");
    print_values(text, op->operands);
    tv_append(text, ") : (");
    tv_print_types_of(text, op->operands);
    tv_append(text, ")");
    print_result_tuple(text, op);
}

/* Their types cannot tell the mask of a load of i1 from its padding. */
static bool needs_groups(const TvOp *op) {
    return op->code == TV_OP_LOAD_PTR_TKO && op->roles.target->type->scalar == TV_I1 &&
           !op->roles.mask != !op->roles.padding;
}

static void print_with_groups(TvText *text, const TvOp *op, const char *syntax) {
    const char *types = strstr(syntax, " : ");
    print_by_syntax(text, op, tv_copy_text(text->arena, syntax, (size_t)(types - syntax)));
    tv_appendf(text, " {operandSegmentSizes = array<i32: 1, %d, %d, %d>}", !!op->roles.mask,
               !!op->roles.padding, !!op->roles.token);
    print_by_syntax(text, op, types);
}

static void print_after_mnemonic(TvText *text, const TvOp *op) {
    switch (op->code) {
    case TV_OP_FOR: print_for(text, op); break;
    case TV_OP_LOOP: print_loop(text, op); break;
    case TV_OP_MAKE_TENSOR_VIEW: print_tensor_view(text, op); break;
    case TV_OP_CALL: print_call(text, op); break;
    case TV_OP_IF:
        print_values(text, op->operands);
        if (op->results.count)
            print_result_tuple(text, op);
        break;
    default: (needs_groups(op) ? print_with_groups : print_by_syntax)(text, op, tv_form(op->code)->syntax);
    }
}

void tv_print_op(TvText *text, const TvOp *op) {
    print_values(text, op->results);
    tv_appendf(text, "%s%s ", op->results.count ? " = " : "", tv_op_name(op->code));
    print_after_mnemonic(text, op);
    if (text->bytes[text->length - 1] == ' ')
        text->bytes[--text->length] = '\0';
}
