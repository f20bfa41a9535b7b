#include "cli/producers.h"

#include <string.h>

#include "encoder/verify.h"
#include "runner/replay.h"

enum { MAX_CHAIN = 4 }; /* so entries that lead in a circle prove nothing */

static bool load(TvArena *arena, const char *path, TvDump *dump, TvPaths *files) {
    const char *contract = tv_format(arena, "%s.yaml", tv_without_extension(arena, path));
    TV_PUSH(arena, *files, path);
    TV_PUSH(arena, *files, contract);
    return tv_is_regular_file(path) && tv_is_regular_file(contract) &&
           tv_load_dump(arena, path, contract, dump, &(TvError){0}) && dump->entries.count == 1;
}

static const TvProblem *with_producers(TvArena *arena, const TvDump *dump, const TvFunction *entry,
                                       const TvProblem *problem, TvEnsuredList *lost, int chain);

static bool ensures_in_chain(TvArena *arena, const char *path, const char *ensures, int chain) {
    TvDump dump;
    const TvProblem *bound =
        chain < MAX_CHAIN && load(arena, path, &dump, &(TvPaths){0})
            ? tv_bind_problem(arena, dump.module, dump.entries.items[0], dump.contract, &(TvError){0})
            : NULL;
    /* Only a traced contract is known to allow all that the wrapper launches. */
    const TvExpr *expr =
        bound && bound->host ? tv_parse_expression(arena, bound, ensures, &(TvSyntaxError){0}) : NULL;
    if (!expr)
        return false;
    TvProblem problem =
        *with_producers(arena, &dump, dump.entries.items[0], bound, &(TvEnsuredList){0}, chain + 1);
    memset(&problem.ensures, 0, sizeof problem.ensures);
    TV_PUSH(arena, problem.ensures, (TvClause){ensures, expr, 0, TV_FROM_HOST});
    const TvVerifyOptions options = {tv_replay, TV_CHECK_BOUNDS, .proof_only = true, .keeps_ensures = true};
    const TvVerdict verdict = tv_verify(arena, &problem, &options);
    return tv_passes(&verdict) && verdict.ensured;
}

static const TvProblem *with_producers(TvArena *arena, const TvDump *dump, const TvFunction *entry,
                                       const TvProblem *problem, TvEnsuredList *lost, int chain) {
    const TvEnsuredList entries = tv_ensured_clauses(arena, dump->contract, entry);
    if (!entries.count)
        return problem;
    TvProblem *checked = tv_duplicate(arena, problem, 1, sizeof *problem);
    checked->requires.items =
        tv_duplicate(arena, problem->requires.items, problem->requires.count, sizeof(TvClause));
    checked->requires.capacity = 0;
    TV_EACH (each, entries)
        TV_EACH (clause, checked->requires)
            if (clause->source == TV_FROM_HOST && !strcmp(clause->text, each->clause) &&
                !ensures_in_chain(arena, each->dump, each->ensures, chain)) {
                clause->source = TV_FROM_UNCONFIRMED;
                TV_PUSH(arena, *lost, *each);
            }
    return checked;
}

bool tv_producer_ensures(TvArena *arena, const char *dump, const char *ensures) {
    return ensures_in_chain(arena, dump, ensures, 0);
}

const TvProblem *tv_with_producers_proved(TvArena *arena, const TvDump *dump, const TvFunction *entry,
                                          const TvProblem *problem, TvEnsuredList *lost) {
    return with_producers(arena, dump, entry, problem, lost, 0);
}

void tv_add_producer_files(TvArena *arena, const TvContractFile *contract, TvPaths *files) {
    const TvEnsuredList entries = tv_ensured_clauses(arena, contract, NULL);
    TV_EACH (each, entries) {
        TvDump dump;
        bool is_new = true;
        TV_EACH (known, *files)
            is_new =
                is_new && strcmp(tv_absolute_path(arena, *known), tv_absolute_path(arena, each->dump)) != 0;
        if (!is_new || !load(arena, each->dump, &dump, files))
            continue;
        const TvPaths named = tv_contract_files(arena, dump.contract);
        TV_EACH (path, named)
            TV_PUSH(arena, *files, *path);
        tv_add_producer_files(arena, dump.contract, files);
    }
}
