#include "encoder/library.h"

#include "encoder/glossary.h"
#include "encoder/premises.h"
#include "model/library.h"

/* The count of operands if none is one. */
static size_t first_pointer(const TvOp *op) {
    size_t position = 0;
    while (position < op->operands.count && !tv_operand(op, position)->type->is_pointer)
        position++;
    return position;
}

static void note_call(TvEncoding *encoding, const TvOp *op) {
    const bool is_stated = first_pointer(op) < op->operands.count;
    tv_take_for_granted(encoding, is_stated ? TV_FROM_CONTRACT : TV_FROM_DEFAULT,
                        tv_format(encoding->arena, "the library function `%s` touches %s",
                                  op->attributes.text, is_stated ? "only what `calls` states" : "no memory"),
                        true);
}

void tv_note_calls_and_multicast(TvEncoding *encoding) {
    TV_EACH (each, encoding->problem->entry->ops) {
        const TvOp *op = *each;
        const bool is_multicast = tv_op_is_access(op) && tv_is_multicast(op);
        if (tv_stands_for_call(op) && tv_result(op, 0)->type->kind == TV_TYPE_TOKEN)
            note_call(encoding, op);
        if (is_multicast)
            tv_take_for_granted(
                encoding, TV_FROM_DEFAULT,
                "no other GPU's access to the multicast memory races with this launch, or changes "
                "what an ordinary load of it reads",
                true);
        if (is_multicast || op->code == TV_OP_MEMORY_FENCE_ALIAS_TKO)
            tv_take_for_granted(
                encoding, TV_FROM_DEFAULT,
                "no two parameters are mappings of the same memory, unless they are declared to alias", true);
    }
}

TvVerdict tv_unsupported_verdict(TvEncoding *encoding) {
    const TvOp *op = encoding->unsupported;
    TvVerdict verdict = {TV_UNKNOWN, .has_other_doubt = true, .bounds_assumed = true,
                         .advice = "judge a version of the kernel without that operation"};
    verdict.reason = tv_format(encoding->arena, "%s cannot be judged: %s", tv_op_text(encoding, op),
                               tv_obstacle_in(op) ? tv_obstacle_in(op) : "it may write a constant global");
    if (op->code != TV_OP_CALL)
        return verdict;
    const char *name = op->attributes.text;
    verdict.reason = tv_format(
        encoding->arena,
        "the %s gives an address to the library function `%s`, and the dump does not say what that touches",
        tv_op_text(encoding, op), name);
    const char *example =
        first_pointer(op) < op->operands.count
            ? tv_format(encoding->arena, "{operand: %zu, effect: write, offset: FIRST, shape: [COUNT]}",
                        first_pointer(op))
            : "";
    verdict.advice =
        tv_format(encoding->arena, "state %s in the contract, as in `calls: {%s: [%s]}`",
                  *example ? "each read and write" : "that it touches nothing, if so,", name, example);
    return verdict;
}
