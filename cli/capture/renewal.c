#include "cli/capture/renewal.h"

#include "cli/cache.h"
#include "cli/capture/launch.h"
#include "cli/commands.h"
#include "encoder/filled.h"
#include "encoder/likely.h"

static TvStanding standing(const TvVerdict *verdict, bool has_unconfirmed) {
    if (tv_passes(verdict))
        return has_unconfirmed ? TV_NEEDS_CONFIRMING : TV_IS_PROVED;
    return verdict->outcome == TV_RACE || verdict->outcome == TV_UNSAFE ? TV_HAS_FINDING : TV_IS_UNDECIDED;
}

TvStanding tv_standing_of(TvArena *arena, const TvProblem *problem, const TvInferOptions *options) {
    TvProblem confirmed = *problem;
    bool has_unconfirmed = false;
    confirmed.requires.count = confirmed.requires.capacity = 0;
    TV_EACH (clause, problem->requires) {
        TvClause own = *clause;
        has_unconfirmed |= own.source == TV_FROM_UNCONFIRMED;
        own.source = own.source == TV_FROM_UNCONFIRMED ? TV_FROM_CONTRACT : own.source;
        TV_PUSH(arena, confirmed.requires, own);
    }
    TvVerdict verdict = tv_verify_likely_launches(
        arena, &confirmed, &(TvVerifyOptions){options->replay, .checks = options->checks});
    tv_doubt_invented_contents(arena, &confirmed, &verdict);
    return standing(&verdict, has_unconfirmed);
}

bool tv_improves_on(const TvInference *inference, TvStanding saved) {
    return inference->faulty ? saved != TV_HAS_FINDING
                             : standing(&inference->verdict, inference->clauses.count > 0) > saved;
}

TvDigest tv_digest_evidence(const TvCaughtKernel *kernel, const TvDraft *bare, const TvProblem *problem,
                            const TvInferOptions *options) {
    TvArena *arena = bare->text.arena;
    TvText text = {.arena = arena};
    tv_appendf(&text, "%s\n%s\n%s", kernel->code, tv_text_string(&bare->text),
               tv_facts_of_contents(arena, problem, options));
    TV_EACH (launch, problem->launches) {
        TvLaunch sizes = tv_without_contents(arena, problem, launch);
        tv_appendf(&text, "\n%s", tv_launch_text(arena, problem, &sizes));
    }
    return tv_digest(text.bytes, text.length);
}

TvDigest tv_digest_kernel(TvArena *arena, const TvCaughtKernel *kernel) {
    TvText text = {.arena = arena};
    tv_appendf(&text, "%d\n%s\n%s\n%s", kernel->keeps_values, kernel->code, kernel->host ? kernel->host : "",
               kernel->layout.compiler ? kernel->layout.compiler : "");
    tv_append_bytes(&text, kernel->rounds_down, sizeof kernel->rounds_down);
    TV_EACH (launch, kernel->launches) {
        if (launch->raw->span_count > 0)
            return (TvDigest){""};
        tv_appendf(&text, "\n%s", launch->text);
    }
    return tv_digest(text.bytes, text.length);
}

static TvCache *open_cache(const TvDraft *contract, const TvDigest *evidence, TvDigest *key) {
    TvArena *arena = contract->text.arena;
    TvCache *cache = tv_cache_open(arena, &(TvArguments){.command = &tv_check_command});
    TvFile file = {"", tv_text_string(&contract->text), contract->text.length};
    if (!*evidence->hex)
        return NULL;
    if (cache)
        *key = tv_cache_key(arena, cache,
                            &(TvDump){{"capture", evidence->hex, TV_DIGEST_LENGTH}, .contract_file = &file});
    return cache;
}

bool tv_is_up_to_date(const TvDraft *contract, const TvDigest *evidence) {
    TvDigest key;
    const TvCache *cache = open_cache(contract, evidence, &key);
    return cache && json_is_true(tv_cache_get(contract->text.arena, cache, &key));
}

void tv_note_up_to_date(const TvDraft *contract, const TvDigest *evidence) {
    TvDigest key;
    TvCache *cache = open_cache(contract, evidence, &key);
    json_t *dependencies = json_array();
    if (cache)
        tv_cache_put(contract->text.arena, cache, &key, dependencies, json_true());
    json_decref(dependencies);
}
