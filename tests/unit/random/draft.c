#include "tests/unit/random/draft.h"

#include <string.h>

void tv_demand_clause(TvKernelDraft *draft, const char *clause) {
    TV_EACH (known, draft->requires)
        if (!strcmp(*known, clause))
            return;
    TV_PUSH(draft->arena, draft->requires, clause);
}

int tv_lanes(TvOperandType form) {
    int lanes = 1;
    for (int axis = 0; axis < form.rank; axis++)
        lanes *= form.shape[axis];
    return lanes;
}

TvOperandType tv_random_form(TvKernelDraft *draft, int bits, int lanes) {
    TvOperandType form = {bits,
                          lanes == 1 ? TV_PICK(draft->dice, int, 0, 0, 0, 1)
                                     : TV_PICK(draft->dice, int, 1, 1, 2, 3),
                          {1, 1, 1}};
    for (; lanes > 1; lanes /= 2)
        form.shape[tv_roll(draft->dice, (size_t)form.rank)] *= 2;
    return form;
}

const char *tv_join_numbers(TvKernelDraft *draft, const int *items, int count, const char *separator) {
    TvText text = {.arena = draft->arena};
    for (int i = 0; i < count; i++)
        tv_appendf(&text, "%s%d", i ? separator : "", items[i]);
    return tv_text_string(&text);
}

static const char *tile_text(TvKernelDraft *draft, TvOperandType form, const char *before,
                             const char *after) {
    return tv_format(draft->arena, "tile<%s%s%si%d%s>", tv_join_numbers(draft, form.shape, form.rank, "x"),
                     form.rank ? "x" : "", before, form.bits, after);
}

const char *tv_form_text(TvKernelDraft *draft, TvOperandType form) {
    return form.bits ? tile_text(draft, form, "", "") : "token";
}

const char *tv_pointers_text(TvKernelDraft *draft, TvOperandType form) {
    return tile_text(draft, form, "ptr<", ">");
}

TvOperand tv_fresh(TvKernelDraft *draft, TvOperandType form) {
    return (TvOperand){tv_format(draft->arena, "%%%d", draft->name_count++), form};
}

TvOperand tv_lead_result(TvKernelDraft *draft, TvOperandType form) {
    TvOperand result = tv_fresh(draft, form);
    tv_appendf(&draft->text, "%s, ", result.name);
    return result;
}

TvOperand tv_emit(TvKernelDraft *draft, TvOperandType form, const char *format, ...) {
    TvOperand result = tv_fresh(draft, form);
    va_list arguments;
    va_start(arguments, format);
    tv_appendf(&draft->text, "%s = %s\n", result.name, tv_vformat(draft->arena, format, arguments));
    va_end(arguments);
    return result;
}

TvOperand tv_binary(TvKernelDraft *draft, const char *operation, TvOperand a, TvOperand b) {
    int length = (int)strcspn(operation, " ");
    b = tv_fit(draft, b, a.form);
    return tv_emit(draft, a.form, "%.*s %s, %s%s : %s", length, operation, a.name, b.name, operation + length,
                   tv_form_text(draft, a.form));
}

TvOperand tv_with_number(TvKernelDraft *draft, const char *operation, TvOperand a, int64_t b) {
    return tv_binary(draft, operation, a, tv_splat(draft, a.form, b));
}

TvOperand tv_compare(TvKernelDraft *draft, const char *relation, const char *sign, TvOperand a, TvOperand b) {
    TvOperandType truths = tv_with_bits(a.form, 1);
    b = tv_fit(draft, b, a.form);
    return tv_emit(draft, truths, "cmpi %s %s, %s, %s : %s -> %s", relation, a.name, b.name, sign,
                   tv_form_text(draft, a.form), tv_form_text(draft, truths));
}

TvOperand tv_select(TvKernelDraft *draft, TvOperand condition, TvOperand then, TvOperand otherwise) {
    return tv_emit(draft, then.form, "select %s, %s, %s : %s, %s", condition.name, then.name, otherwise.name,
                   tv_form_text(draft, condition.form), tv_form_text(draft, then.form));
}

TvOperand tv_splat(TvKernelDraft *draft, TvOperandType form, int64_t value) {
    value = form.bits == 1 ? value & 1 : (int64_t)((uint64_t)value << (64 - form.bits)) >> (64 - form.bits);
    return tv_emit(draft, form, "constant <i%d: %lld> : %s", form.bits, (long long)value,
                   tv_form_text(draft, form));
}

TvOperand tv_lane_numbers(TvKernelDraft *draft, TvOperandType form) {
    TvOperandType line = {32, 1, {tv_lanes(form)}};
    return tv_fit(draft, tv_emit(draft, line, "iota : %s", tv_form_text(draft, line)), form);
}

TvOperand tv_convert(TvKernelDraft *draft, const char *mnemonic, TvOperand value, TvOperandType form) {
    const char *sign = strcmp(mnemonic, "exti") ? "" : TV_PICK_WORD(draft->dice, " signed", " unsigned");
    return tv_emit(draft, form, "%s %s%s : %s -> %s", mnemonic, value.name, sign,
                   tv_form_text(draft, value.form), tv_form_text(draft, form));
}

static TvOperandType one_lane_of(TvOperandType form) {
    return (TvOperandType){form.bits, form.rank, {1, 1, 1}};
}

TvOperand tv_fit(TvKernelDraft *draft, TvOperand value, TvOperandType form) {
    if (value.form.bits != form.bits)
        value = tv_convert(draft, value.form.bits < form.bits ? "exti" : "trunci", value,
                           tv_with_bits(value.form, form.bits));
    if (!strcmp(tv_form_text(draft, value.form), tv_form_text(draft, form)))
        return value;
    if (tv_lanes(value.form) == tv_lanes(form))
        return tv_convert(draft, "reshape", value, form);
    return tv_convert(draft, "broadcast", tv_fit(draft, value, one_lane_of(form)), form);
}

TvOperand tv_point_at(TvKernelDraft *draft, const char *base, TvOperand offsets, int bits) {
    TvOperandType form = tv_with_bits(offsets.form, bits), single = {.bits = bits};
    const char *all = tv_pointers_text(draft, form), *one = tv_pointers_text(draft, one_lane_of(form));
    if (bits != 32)
        base = tv_emit(draft, single, "ptr_to_ptr %s : tile<ptr<i32>> -> tile<ptr<i%d>>", base, bits).name;
    if (form.rank) {
        base = tv_emit(draft, form, "reshape %s : %s -> %s", base, tv_pointers_text(draft, single), one).name;
        base = tv_emit(draft, form, "broadcast %s : %s -> %s", base, one, all).name;
    }
    return tv_emit(draft, form, "offset %s, %s : %s, %s -> %s", base, offsets.name, all,
                   tv_form_text(draft, offsets.form), all);
}

typedef enum { NAMES, FORMS } Aspect;

static const char *listed(TvKernelDraft *draft, TvOperands operands, Aspect aspect) {
    TvText text = {.arena = draft->arena};
    for (size_t i = 0; i < operands.count; i++)
        tv_appendf(&text, "%s%s", i ? ", " : "",
                   aspect == NAMES ? operands.items[i].name : tv_form_text(draft, operands.items[i].form));
    return tv_text_string(&text);
}

static TvOperands fresh_like(TvKernelDraft *draft, TvOperands operands) {
    for (size_t i = 0; i < operands.count; i++)
        operands.items[i] = tv_fresh(draft, operands.items[i].form);
    return operands;
}

static void end_region(TvKernelDraft *draft, const char *terminator, TvOperands handed) {
    tv_appendf(&draft->text, "%s %s : %s\n}\n", terminator, listed(draft, handed, NAMES),
               listed(draft, handed, FORMS));
}

static void bring_into_scope(TvKernelDraft *draft, TvOperands operands) {
    for (size_t i = 0; i < operands.count; i++)
        TV_PUSH(draft->arena, draft->scope, operands.items[i]);
}

TvOpenRegion tv_open_if(TvKernelDraft *draft, TvOperand condition, TvOperands results) {
    TvOpenRegion frame = {draft->scope.count, .results = fresh_like(draft, results)};
    tv_appendf(&draft->text, "%s = if %s -> (%s) {\n", listed(draft, frame.results, NAMES), condition.name,
               listed(draft, results, FORMS));
    return frame;
}

static TvOperands close_region(TvKernelDraft *draft, const TvOpenRegion *frame, const char *terminator,
                               TvOperands handed) {
    end_region(draft, terminator, handed);
    draft->scope.count = frame->scope;
    bring_into_scope(draft, frame->results);
    return frame->results;
}

void tv_open_else(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperands yielded) {
    end_region(draft, "yield", yielded);
    draft->scope.count = frame->scope;
    tv_append(&draft->text, "else {\n");
}

TvOperands tv_close_if(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperands yielded) {
    return close_region(draft, frame, "yield", yielded);
}

static TvOperands with_counter(TvOperands operands, TvOperand counter) {
    if (counter.name)
        operands.items[operands.count++] = counter;
    return operands;
}

static const char *bindings(TvKernelDraft *draft, TvOperands arguments, TvOperands initial) {
    TvText text = {.arena = draft->arena};
    for (size_t i = 0; i < initial.count; i++)
        tv_appendf(&text, "%s%s = %s", i ? ", " : "", arguments.items[i].name, initial.items[i].name);
    return tv_text_string(&text);
}

void tv_leave_if(TvKernelDraft *draft, TvOperand condition, const char *terminator, TvOperands handed) {
    tv_appendf(&draft->text, "if %s {\n", condition.name);
    end_region(draft, terminator, handed);
}

void tv_return_if(TvKernelDraft *draft, TvOperand condition) {
    tv_mark_feature(draft, TV_WITH_EARLY_RETURN);
    tv_appendf(&draft->text, "if %s {\nreturn\n}\n", condition.name);
}

TvOpenRegion tv_open_bare_loop(TvKernelDraft *draft, TvOperands initial, const char *ending) {
    TvOpenRegion frame = {draft->scope.count, .results = fresh_like(draft, initial), .ending = ending};
    frame.carried = fresh_like(draft, initial);
    const char *forms = listed(draft, initial, FORMS);
    tv_appendf(&draft->text, "%s = loop iter_values(%s) : %s -> %s {\n", listed(draft, frame.results, NAMES),
               bindings(draft, frame.carried, initial), forms, forms);
    bring_into_scope(draft, frame.carried);
    draft->loop_depth++;
    return frame;
}

TvOpenRegion tv_open_loop(TvKernelDraft *draft, TvOperand lower, TvOperand upper, TvOperand step,
                          TvOperands initial) {
    TvOpenRegion frame = {draft->scope.count, .results = fresh_like(draft, initial)};
    frame.carried = fresh_like(draft, initial);
    frame.counter = tv_fresh(draft, lower.form);
    const char *results = listed(draft, frame.results, NAMES), *forms = listed(draft, initial, FORMS);
    if (tv_one_in(draft->dice, 4)) {
        initial = with_counter(initial, lower);
        tv_appendf(&draft->text, "%s = loop iter_values(%s) : %s -> %s {\n", results,
                   bindings(draft, with_counter(frame.carried, frame.counter), initial),
                   listed(draft, initial, FORMS), forms);
        tv_leave_if(draft, tv_compare(draft, "greater_than_or_equal", "signed", frame.counter, upper),
                    "break", frame.carried);
        frame.next_counter = tv_binary(draft, "addi", frame.counter, step);
    } else {
        tv_appendf(&draft->text, "%s = for %s%s in (%s to %s, step %s) : %s iter_values(%s) -> (%s) {\n",
                   results, tv_one_in(draft->dice, 8) ? "unsigned " : "", frame.counter.name, lower.name,
                   upper.name, step.name, tv_form_text(draft, lower.form),
                   bindings(draft, frame.carried, initial), forms);
    }
    bring_into_scope(draft, with_counter(frame.carried, frame.counter));
    draft->loop_depth++;
    return frame;
}

void tv_leave_pass_if(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperand condition,
                      TvOperands handed) {
    if (frame->ending || (frame->next_counter.name && tv_one_in(draft->dice, 2)))
        tv_leave_if(draft, condition, "break", handed);
    else
        tv_leave_if(draft, condition, "continue", with_counter(handed, frame->next_counter));
}

TvOperands tv_close_loop(TvKernelDraft *draft, const TvOpenRegion *frame, TvOperands handed) {
    draft->loop_depth--;
    return close_region(draft, frame, frame->ending ? frame->ending : "continue",
                        with_counter(handed, frame->next_counter));
}
