#include "encoder/check/resolve.h"

#include "encoder/check/carried.h"
#include "encoder/check/contents.h"
#include "encoder/check/control.h"
#include "encoder/search/simplify.h"
#include "encoder/semantics/footprint.h"
#include "encoder/semantics/value.h"

static TvSubstitution at_application(TvEncoding *encoding, TvTerm application) {
    const TvValue *result = application->symbol->owner;
    TvTerms variables = tv_instance_of(encoding, result->op);
    tv_terms_append(encoding->arena, &variables, tv_any_lane(encoding, result->type));
    TvSubstitution substitution = tv_substitution(encoding->logic);
    tv_bind_all(&substitution, variables, tv_arguments(application));
    return substitution;
}

static TvTerm resolve_read(TvEncoding *encoding, TvTerm application) {
    const TvValue *result = application->symbol->owner;
    const TvOp *load = result->op;
    if (tv_op_effect(load->code) != TV_EFFECT_READ || encoding->options.is_overwritten[load->index])
        return application;
    TvSubstitution substitution = at_application(encoding, application);
    TvElement element = tv_footprint(encoding, load, tv_any_lane(encoding, result->type)).element;
    element = tv_map_element(tv_map_element(element, tv_substituter, &substitution), tv_resolver, encoding);
    TvTerm contents = tv_contents_at(encoding, element, result->type->scalar, application);
    tv_op_state(encoding, load)->reads_contents |= contents != application;
    TV_PUSH(encoding->arena, encoding->consulted, contents);
    return contents;
}

typedef struct {
    TvEncoding *encoding;
    const TvOp *op;
} Site;

static TvTerm refined(void *state, TvTerm term) {
    const Site *site = state;
    return tv_simplify(tv_plain_context(site->encoding, site->op), tv_resolve(site->encoding, term));
}

static TvTerm resolve_reduction(TvEncoding *encoding, TvTerm application) {
    const TvValue *result = application->symbol->owner;
    void **definition = tv_map_place(&encoding->carried, &result->id, sizeof result->id);
    if (!*definition)
        *definition = (void *)tv_define_reduction(encoding, result, refined, &(Site){encoding, result->op});
    TvSubstitution substitution = at_application(encoding, application);
    TvTerm bits = tv_substitute(&substitution, *definition);
    return tv_width(result) == 1 ? tv_modulo(bits, tv_constant(encoding, 2))
                                 : tv_wrap(bits, tv_width(result));
}

static TvTerm resolve_application(TvEncoding *encoding, TvTerm application) {
    if (application->symbol->role == TV_ROLE_READ)
        return resolve_read(encoding, application);
    const TvValue *value = application->symbol->owner;
    TvTerm meaning =
        value->op ? resolve_reduction(encoding, application) : tv_resolve_carried(encoding, application);
    return meaning == application ? application : tv_resolve(encoding, meaning);
}

TvTerm tv_resolve(TvEncoding *encoding, TvTerm term) {
    const unsigned placeholders = TV_ROLE_READ | TV_ROLE_CARRIED;
    if (!(term->roles & placeholders))
        return term;
    TvTerm result = tv_lookup(&encoding->resolved, term);
    if (result)
        return result;
    result = tv_map_arguments(term, tv_resolver, encoding);
    if (term->kind == TV_TERM_SYMBOL && (term->symbol->role & placeholders))
        result = resolve_application(encoding, result);
    tv_store(&encoding->resolved, term, result);
    return result;
}

TvTerm tv_resolver(void *encoding, TvTerm term) {
    return tv_resolve(encoding, term);
}

void tv_forget_resolved(TvEncoding *encoding) {
    encoding->resolved = (TvMap){.arena = encoding->arena};
}
