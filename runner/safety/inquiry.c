#include "runner/safety/inquiry.h"

#include <string.h>

#include "runner/safety/taint.h"

enum { NARROWING_WORK = 30000000 };

/* Blocks that do not communicate can be run without the others. */
static TvReplayRequest narrowed(const TvRunner *runner, const TvReplayRequest *request, TvBlocks blocks) {
    TvReplayRequest narrow = {request->launch, request->blocks, .schedule = request->schedule,
                              .record_steps = request->record_steps, .omit_races = true};
    if (!runner->plan->communicates) {
        narrow.blocks = blocks;
        narrow.schedule.count = (size_t)tv_min(narrow.schedule.count, 1);
    }
    return narrow;
}

static TvFindings run_tainted(TvRunner *runner, TvArena *arena, const TvReplayRequest *request,
                              TvTaint *taint) {
    TvFindings findings = tv_no_findings(arena, runner, request);
    (void)tv_run_schedule(runner, &(TvRun){&findings, request->schedule, .taint = taint});
    return findings;
}

/* A tile at a corner has undefined lanes on two edges, of which one may be harmless. So fewer and fewer lanes
 * get the probe, until the last of them is one that matters. */
static TvFindings narrow_to_lane(TvRunner *runner, const TvReplayRequest *request, TvTaint *taint,
                                 TvFindings shown) {
    uint64_t enough = taint->own_lanes;
    for (uint64_t too_few = 0; too_few + 1 < enough && runner->work_left > 0;) {
        taint->most_own_lanes = too_few == 0 ? 1 : too_few + (enough - too_few) / 2;
        const TvFindings again = run_tainted(runner, shown.arena, request, taint);
        *(again.violations.count > 0 ? &enough : &too_few) = taint->most_own_lanes;
        shown = again.violations.count > 0 ? again : shown;
    }
    return shown;
}

/* Taint only says that a value may matter: zero times a finite number does not. So the lanes are given other
 * values until two runs differ. Two undefined integers may each hide the other while it is zero. */
static void confirm(TvRunner *runner, TvFindings *findings, const TvTaintSource *source, bool is_alone) {
    const TvReplayRequest request = narrowed(runner, findings->request, source->sinks);
    for (int round = 0; round < (is_alone ? 1 : 2); round++) {
        TvTaint first = {runner->arena, .probed = source->op, .others = round ? TV_PROBE_ONE : TV_PROBE_ZERO,
                         .most_own_lanes = UINT64_MAX};
        TvTaint second = first;
        second.expected = &first.log;
        (void)run_tainted(runner, runner->arena, &request, &first);
        for (second.own = TV_PROBE_NAN; second.own < TV_PROBE_COUNT && runner->work_left > 0; second.own++) {
            TvFindings shown = run_tainted(runner, findings->arena, &request, &second);
            if (shown.violations.count == 0)
                continue;
            const uint64_t work_left = runner->work_left;
            runner->work_left = findings->request->omit_causes ? 0 : NARROWING_WORK;
            shown = narrow_to_lane(runner, &request, &second, shown);
            runner->work_left = work_left;
            if (findings->request->checks & tv_group_of(shown.violations.items[0].kind)) {
                TV_PUSH(findings->arena, findings->violations, shown.violations.items[0]);
                TV_PUSH(findings->arena, findings->positions, shown.positions.items[0]);
            }
            return;
        }
    }
}

void tv_follow_suspects(TvRunner *runner, TvFindings *findings) {
    if (findings->suspects.count == 0)
        return;
    tv_add_block_once(runner->arena, &findings->suspects, findings->last_suspect);
    const unsigned checks = findings->request->checks;
    if (checks & TV_CHECK_VALUES)
        tv_compute_all_stores(runner);
    const TvReplayRequest request = narrowed(runner, findings->request, findings->suspects);
    TvTaint taint = {.arena = runner->arena};
    (void)run_tainted(runner, runner->arena, &request, &taint);
    TV_EACH (source, taint.sources)
        if (source->sinks.count > 0 && checks & tv_groups_of_undefined(source->op))
            confirm(runner, findings, source, taint.sources.count == 1);
}

void tv_blame_wraps(TvRunner *runner, TvFindings *findings) {
    TV_EACH (violation, findings->violations) {
        if (tv_group_of(violation->kind) != TV_CHECK_BOUNDS || violation->access.effect == TV_EFFECT_PURE)
            continue;
        const TvReplayRequest original = {findings->request->launch, violation->blocks,
                                          .schedule = violation->schedule};
        TvReplayRequest request = narrowed(runner, &original, (TvBlocks){&violation->access.block, 1, 1});
        request.checks = TV_CHECK_BOUNDS;
        const TvFindings again =
            run_tainted(runner, runner->arena, &request, &(TvTaint){runner->arena, .follows_wraps = true});
        TV_EACH (same, again.violations)
            if (same->kind == violation->kind && same->access.site.op == violation->access.site.op &&
                !strcmp(same->text, violation->text) && same->explanation)
                violation->explanation = tv_format(findings->arena, "%s", same->explanation);
    }
}
