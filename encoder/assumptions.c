#include "encoder/assumptions.h"

#include "encoder/check/contents.h"
#include "encoder/check/control.h"
#include "encoder/check/resolve.h"
#include "encoder/check/theorem.h"
#include "encoder/library.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/encoding.h"

TvCounterDoubts tv_counter_doubts(TvEncoding *encoding, const TvOp *op) {
    const TvCounterNeeds needs = tv_counter_needs(encoding, op);
    TvCounterDoubts doubts = {0};
    for (int of_counter = 0; of_counter < 2; of_counter++) {
        TvTerm need = of_counter ? needs.counter : needs.step;
        if (!need)
            continue;
        TvContext *body = tv_context_at(encoding, op->regions.items[0]->ops.items[0]);
        const char *claim = tv_format(encoding->arena,
                                      of_counter ? "the counter of the %s does not overflow"
                                                 : "the step of the %s is positive",
                                      tv_op_text(encoding, op));
        TV_PUSH(encoding->arena, doubts,
                (TvCounterDoubt){claim,
                                 need->roles |
                                     tv_all(encoding->logic, tv_facts_in(body, TV_HINT_FACTS, NULL))->roles});
    }
    return doubts;
}

static void note_aliasing(TvEncoding *encoding, const TvObligations *obligations) {
    const TvProblem *problem = encoding->problem;
    if (obligations->separate && !encoding->options.only_launch)
        tv_take_for_granted(
            encoding, TV_FROM_DEFAULT,
            "different parameters address different allocations, unless they are declared to alias", false);
    for (size_t a = 0; a < problem->params.count; a++) {
        if (encoding->parameters[a].disjoint)
            encoding->parameters[a].disjoint->is_used = true;
        for (size_t b = a + 1; b < problem->params.count && !encoding->options.only_launch; b++)
            if (tv_aliasing(problem, a, b) == TV_ALIAS_IN_PLACE ||
                tv_aliasing(problem, a, b) == TV_ALIAS_SLICES)
                tv_take_for_granted(encoding, TV_FROM_CONTRACT,
                                    tv_format(encoding->arena,
                                              tv_aliasing(problem, a, b) == TV_ALIAS_SLICES
                                                  ? "%s and %s share no element"
                                                  : "%s and %s are the same array, or share no element",
                                              problem->params.items[a].name, problem->params.items[b].name),
                                    false);
    }
}

static void add_terms_of(TvEncoding *encoding, TvTerms *terms, const TvAccess *access) {
    const TvFootprint *footprint = &access->footprint;
    TV_PUSH(encoding->arena, *terms, tv_resolve(encoding, tv_reached(encoding, access->op)));
    TV_PUSH(encoding->arena, *terms, footprint->mask);
    TV_PUSH(encoding->arena, *terms, footprint->element.address);
    tv_terms_append(encoding->arena, terms, footprint->element.coordinates);
    tv_terms_append(encoding->arena, terms, footprint->element.strides);
    if (access->array) {
        tv_terms_append(encoding->arena, terms, access->array->shape);
        tv_terms_append(encoding->arena, terms, access->array->stride);
    }
}

static void note_triton(TvEncoding *encoding) {
    const TvCompiler *compiler = &encoding->problem->compiler;
    const char *version =
        compiler->major ? tv_format(encoding->arena, " %d.%d", compiler->major, compiler->minor) : "";
    const char *warps =
        compiler->num_warps ? tv_format(encoding->arena, ", with num_warps=%d", compiler->num_warps) : "";
    tv_take_for_granted(
        encoding, *version || *warps ? TV_FROM_CONTRACT : TV_FROM_DEFAULT,
        tv_format(encoding->arena, "Triton%s compiles it for an NVIDIA GPU%s", version, warps), false);
    if (encoding->problem->entry->has_layout_hints)
        tv_take_for_granted(
            encoding, TV_FROM_DUMP,
            "what tl.multiple_of, tl.max_contiguous and tl.max_constancy say of tiles is true", false);
}

void tv_find_used_premises(TvEncoding *encoding, const TvObligations *obligations) {
    TV_EACH (op, encoding->problem->entry->ops) {
        if ((*op)->code != TV_OP_FOR || tv_is_in_reduction(*op))
            continue;
        TvCounterDoubts doubts = tv_counter_doubts(encoding, *op);
        TV_EACH (doubt, doubts)
            tv_take_for_granted(encoding, TV_FROM_DUMP, doubt->claim, true);
    }
    note_aliasing(encoding, obligations);
    tv_note_calls_and_multicast(encoding);
    if (encoding->problem->entry->triton)
        note_triton(encoding);
    if (encoding->problem->module->dialect == TV_DIALECT_RUST_TEXT)
        tv_take_for_granted(encoding, TV_FROM_DUMP,
                            "no operation is marked `inbounds` or `for unsigned`, which cuTile Rust's text "
                            "leaves out; its bytecode shows them",
                            true);
    TvTerms terms = {0};
    tv_terms_append(encoding->arena, &terms, encoding->grid);
    TV_EACH (access, encoding->accesses)
        if ((*access)->context)
            add_terms_of(encoding, &terms, *access);
    TV_EACH (pair, obligations->pairs)
        tv_terms_append(encoding->arena, &terms, (*pair)->clues);
    tv_terms_append(encoding->arena, &terms, encoding->consulted);
    TV_EACH (slot, encoding->problem->entry->body->arguments) { /* those that went into any term */
        TvTerm term = tv_map_get(&encoding->values, &(*slot)->id, sizeof(size_t));
        if (term)
            tv_push(&terms, term);
    }
    tv_use_premises_about(encoding, terms);
}
