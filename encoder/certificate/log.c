#include "encoder/certificate/log.h"

#include "encoder/search/steps.h"

typedef struct {
    TvTerms (*hinter)(const TvRequest *request);
    TvAddresser addresser;
    TvMap answers;         /* by address */
    TvMap contexts, terms; /* by digest */
    size_t indexed_terms;
} HintLog;

static TvTerms answer_and_log(const TvRequest *request) {
    TvArena *arena = request->context->encoding->arena;
    HintLog *log = request->context->encoding->options.hinter_state;
    const TvAddress address = tv_address_of(&log->addresser, request);
    if (!request->context->parent) {
        const uint64_t digest = tv_context_digest(&log->addresser, request->context);
        *tv_map_place(&log->contexts, &digest, sizeof digest) = request->context;
    }
    const TvTerms answer = log->hinter(request);
    if (!answer.count && request->kind == TV_HINT_STEP)
        return answer;
    void **place = tv_map_place(&log->answers, &address, sizeof address);
    if (!*place)
        tv_terms_append(arena, *place = TV_NEW(arena, TvTerms), answer);
    return answer;
}

TvEncodingOptions tv_with_log(TvArena *arena, TvEncodingOptions options) {
    const TvMap empty = {.arena = arena};
    const HintLog log = {options.hinter, {.digests = empty}, empty, empty, empty, 0};
    options.hinter = answer_and_log;
    options.hinter_state = tv_duplicate(arena, &log, 1, sizeof log);
    return options;
}

static TvTerm logged_term(const TvEncoding *logged, TvTerm term) {
    HintLog *log = logged->options.hinter_state;
    for (; log->indexed_terms < logged->logic->terms.count; log->indexed_terms++) {
        struct TvTermNode *known = logged->logic->terms.items[log->indexed_terms];
        *tv_map_place(&log->terms, &known->digest, sizeof known->digest) = known;
    }
    return tv_map_get(&log->terms, &term->digest, sizeof term->digest);
}

static TvContext *logged_context(const TvEncoding *logged, TvAddresser *addresser, const TvContext *context) {
    HintLog *log = logged->options.hinter_state;
    const uint64_t digest = tv_context_digest(addresser, context);
    TvContext *known = tv_map_get(&log->contexts, &digest, sizeof digest);
    TvContext *parent = !known && context->parent ? logged_context(logged, addresser, context->parent) : NULL;
    TvTerm assumption = parent ? logged_term(logged, context->assumption) : NULL;
    if (assumption)
        *tv_map_place(&log->contexts, &digest, sizeof digest) = known = tv_assuming(parent, assumption);
    return known;
}

/* A replay goes in another order, so it may want a step for a formula that the first check knew already. */
TvTerms tv_logged_answer(const TvEncoding *logged, TvAddresser *addresser, const TvRequest *request) {
    TV_REQUIRE(logged->options.hinter == answer_and_log);
    const HintLog *log = logged->options.hinter_state;
    const TvAddress address = tv_address_of(addresser, request);
    const TvTerms *answer = tv_map_get(&log->answers, &address, sizeof address);
    if (answer || request->kind != TV_HINT_STEP)
        return answer ? *answer : (TvTerms){0};
    TvContext *context = logged_context(logged, addresser, request->context);
    TvTerm formula = logged_term(logged, request->key.items[0]);
    return context && formula ? tv_step_for(context, formula) : (TvTerms){0};
}
