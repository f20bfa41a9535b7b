/* All stages' parameters become those of one kernel that does nothing. What is known of them before a stage
 * is its `requires`, and the stage's condition its `ensures`, so the ordinary checker decides. */
#include "cli/handover.h"

#include <string.h>

#include "base/text.h"
#include "cli/files.h"
#include "encoder/verify.h"
#include "model/evaluate.h"
#include "reader/builder.h"
#include "reader/contract.h"
#include "reader/copy.h"
#include "report/escape.h"
#include "report/record.h"
#include "runner/cpu/plan.h"

typedef struct {
    size_t *params, grid; /* in the joint problem; the grid is three scalars */
    bool *writes;         /* by joint parameter */
    const json_t *record; /* NULL unless the kernel is proved */
} Stage;

/* In the joint parameters. */
typedef struct {
    TvClause clause;
    const char *key; /* `requires` or `ensures` of a stage; NULL for the pipeline's own */
    size_t stage;
} Fact;

typedef TV_LIST(Fact) Facts;

struct TvHandover {
    TvArena *arena;
    TvFinishedStages finished;
    Stage *stages;
    TvProblem joint;                         /* its `requires` are the pipeline's */
    TV_LIST(const TvSharedBuffer *) buffers; /* by joint parameter; NULL for a stage's own */
    TV_LIST(TvArgument) arguments;
};

static size_t add_param(TvHandover *handover, TvParam param, const TvSharedBuffer *buffer,
                        TvArgument argument) {
    argument.is_alias = false;
    argument.items.count = param.kind == TV_PARAM_LIST ? argument.items.count : 0;
    argument.items.items =
        tv_duplicate(handover->arena, argument.items.items, argument.items.count, sizeof argument);
    TV_EACH (item, argument.items)
        item->is_alias = false;
    TV_PUSH(handover->arena, handover->joint.params, param);
    TV_PUSH(handover->arena, handover->buffers, buffer);
    TV_PUSH(handover->arena, handover->arguments, argument);
    return handover->buffers.count - 1;
}

/* Stages share a parameter where a clause reads the buffer in the same way in both. */
static size_t joint_param(TvHandover *handover, size_t stage, size_t position) {
    const TvFinishedStage *finished = &handover->finished.items[stage];
    const TvParam *own = &finished->problem->params.items[position];
    const TvSharedBuffer *buffer = finished->bound.buffers[position];
    TvParam param = tv_plain_param(own->kind == TV_PARAM_PARTITION ? TV_PARAM_ARRAY : own->kind, own->rank);
    param.name = buffer ? buffer->name : NULL;
    for (size_t i = 0; buffer && i < handover->buffers.count; i++) {
        const TvParam *known = &handover->joint.params.items[i];
        if (handover->buffers.items[i] == buffer && known->kind == param.kind && known->rank == own->rank &&
            known->is_unsigned == own->is_unsigned && known->is_strided == own->is_strided)
            return i;
        param.name = handover->buffers.items[i] == buffer ? NULL : param.name;
    }
    param.name = param.name ? param.name : tv_format(handover->arena, "stage%zu.%s", stage + 1, own->name);
    param.scalar = own->scalar;
    param.is_unsigned = own->is_unsigned;
    param.is_strided = own->is_strided;
    param.index_bits = 64;
    param.may_overlap_self = param.items_may_alias = true;
    return add_param(handover, param, buffer, finished->bound.launch.arguments[position]);
}

static void add_stage(TvHandover *handover, size_t number) {
    const TvFinishedStage *finished = &handover->finished.items[number];
    Stage *stage = &handover->stages[number];
    stage->params = TV_NEW_ARRAY(handover->arena, size_t, finished->problem->params.count);
    for (size_t i = 0; i < finished->problem->params.count; i++)
        stage->params[i] = joint_param(handover, number, i);
    stage->grid = handover->buffers.count;
    for (size_t axis = 0; axis < TV_GRID_AXES; axis++) {
        TvParam param = tv_plain_param(TV_PARAM_SCALAR, 0);
        param.name = tv_format(handover->arena, "stage%zu.grid[%zu]", number + 1, axis);
        param.scalar = TV_I32;
        add_param(handover, param, NULL,
                  (TvArgument){true, .scalar.integer = finished->bound.launch.grid[axis]});
    }
}

/* A write that cannot be traced to one pointer or array may go anywhere. */
static void find_writes(TvHandover *handover, size_t number) {
    TvArena *arena = handover->arena;
    const TvFinishedStage *finished = &handover->finished.items[number];
    const TvProblem *problem = finished->problem;
    const TvStorage *storage = tv_lay_out(arena, problem, &finished->bound.launch, &(TvError){0});
    const TvRunPlan *plan = tv_plan_run(arena, problem->entry, NULL);
    Stage *stage = &handover->stages[number];
    stage->writes = TV_NEW_ARRAY(arena, bool, handover->buffers.count);
    TV_EACH (op, problem->entry->ops) {
        if (!tv_op_is_access(*op) || tv_op_effect((*op)->code) == TV_EFFECT_READ)
            continue;
        const TvPlacement *target = NULL;
        TV_EACH (param, problem->params)
            if (plan->values[(*op)->roles.target->id].source == 1 + param->slot &&
                param->kind != TV_PARAM_SCALAR && param->kind != TV_PARAM_LIST)
                target = &storage->params[param - problem->params.items];
        for (size_t i = 0; i < problem->params.count; i++) {
            const TvSharedBuffer *buffer = finished->bound.buffers[i];
            if (problem->params.items[i].kind == TV_PARAM_SCALAR ||
                (target && storage->params[i].allocation != target->allocation))
                continue;
            for (size_t joint = 0; joint < handover->buffers.count; joint++)
                stage->writes[joint] |=
                    joint == stage->params[i] || (buffer && handover->buffers.items[joint] == buffer);
        }
    }
}

static TvExprParts parts_of(TvArena *arena, const TvExpr *expr) {
    TvExprParts parts = {0};
    tv_add_expr_parts(arena, expr, &parts);
    return parts;
}

static bool is_about_contents(TvArena *arena, const TvExpr *expr) {
    const TvExprParts parts = parts_of(arena, expr);
    TV_EACH (part, parts)
        if (tv_reads_contents(*part))
            return true;
    return false;
}

static bool bind_relations(TvHandover *handover, const TvPipeline *pipeline) {
    TvArena *arena = handover->arena;
    const TvLaunch launch = {{1, 1, 1}, handover->arguments.items, .seed = 0};
    const TvStorage *storage = tv_lay_out(arena, &handover->joint, &launch, pipeline->file.error);
    TV_EACH (node, pipeline->requires) {
        TvSyntaxError syntax;
        const TvExpr *expr = tv_parse_expression(arena, &handover->joint, (*node)->text, &syntax);
        if (!expr)
            return tv_yaml_fail(&pipeline->file, *node, "%s", syntax.message);
        const TvExprParts parts = parts_of(arena, expr);
        TV_EACH (part, parts)
            if (tv_reads_contents(*part) || (*part)->kind == TV_EXPR_GRID ||
                (*part)->kind == TV_EXPR_DISJOINT)
                return tv_yaml_fail(
                    &pipeline->file, *node,
                    "a pipeline's `requires` relates sizes and scalars, such as `stage1.grid[0]`");
        if (!storage)
            return false;
        const TvEvaluation truth = tv_evaluate(arena, storage, expr, false);
        if (truth.status != TV_EVALUATED || !truth.value)
            return tv_yaml_fail(&pipeline->file, *node, "this run does not meet `%s`%s%s", (*node)->text,
                                truth.note ? ": " : "", truth.note ? truth.note : "");
        TV_PUSH(arena, handover->joint.requires,
                (TvClause){(*node)->text, expr, (*node)->line, TV_FROM_CONTRACT});
    }
    return true;
}

TvHandover *tv_begin_handover(const TvPipeline *pipeline, TvFinishedStages stages) {
    TvArena *arena = pipeline->file.arena;
    TvHandover *handover = TV_NEW(arena, TvHandover);
    TvBuilder builder = tv_new_builder(arena, pipeline->file.path, pipeline->file.error);
    TvFunction *entry = tv_begin_function(&builder, 0);
    entry->name = "handover";
    entry->is_entry = true;
    tv_begin_op(&builder, 0, TV_OP_RETURN);
    tv_end_function(&builder, 0);
    *handover = (TvHandover){arena, stages, TV_NEW_ARRAY(arena, Stage, stages.count),
                             .joint = {builder.module, entry, .function_name = entry->name, .has_grid = true,
                                       .max_elements = INT64_C(1) << 31}};
    for (size_t stage = 0; stage < stages.count; stage++)
        add_stage(handover, stage);
    for (size_t stage = 0; stage < stages.count; stage++)
        find_writes(handover, stage);
    handover->joint.aliasing =
        TV_NEW_ARRAY(arena, TvAliasing, handover->buffers.count * handover->buffers.count);
    return bind_relations(handover, pipeline) ? handover : NULL;
}

static Fact fact_of(const TvHandover *handover, size_t stage, const char *key, TvClause clause) {
    const Stage *own = &handover->stages[stage];
    clause.expr = tv_copy_expression(handover->arena, clause.expr, own->params, own->grid);
    clause.source = TV_FROM_CONTRACT;
    return (Fact){clause, key, stage};
}

/* Whether the stages from `first` up to `end` leave what the clause reads as it is. */
static bool is_kept(const TvHandover *handover, const TvExpr *expr, size_t first, size_t end) {
    const TvExprParts parts = parts_of(handover->arena, expr);
    for (size_t stage = first; stage < end; stage++)
        TV_EACH (part, parts)
            if (!handover->stages[stage].record ||
                (tv_reads_contents(*part) && handover->stages[stage].writes[(*part)->param]))
                return false;
    return true;
}

/* All that is known of contents before this stage, and the pipeline's relations. A proof does without the
 * earlier ones first. */
static Facts facts_before(const TvHandover *handover, size_t end) {
    Facts facts = {0};
    for (size_t stage = 0; stage < end; stage++) {
        const TvProblem *problem = handover->finished.items[stage].problem;
        TV_EACH (clause, problem->requires) {
            const Fact fact = fact_of(handover, stage, "requires", *clause);
            if (is_about_contents(handover->arena, clause->expr) &&
                is_kept(handover, fact.clause.expr, stage, end))
                TV_PUSH(handover->arena, facts, fact);
        }
    }
    for (size_t stage = 0; stage < end; stage++) {
        const TvProblem *problem = handover->finished.items[stage].problem;
        const json_t *proved = json_object_get(handover->stages[stage].record, "ensures");
        for (size_t i = 0; i < problem->ensures.count; i++) {
            const Fact fact = fact_of(handover, stage, "ensures", problem->ensures.items[i]);
            if (tv_json_flag(json_array_get(proved, i), "proved") &&
                is_kept(handover, fact.clause.expr, stage + 1, end))
                TV_PUSH(handover->arena, facts, fact);
        }
    }
    TV_EACH (relation, handover->joint.requires)
        TV_PUSH(handover->arena, facts, (Fact){*relation, .key = NULL});
    return facts;
}

/* What a stage's contract says of sizes and scalars alone. */
static void add_sizes(TvArena *arena, const TvHandover *handover, size_t number, TvProblem *problem) {
    const TvProblem *own = handover->finished.items[number].problem;
    TV_EACH (clause, own->requires)
        if (!is_about_contents(arena, clause->expr))
            TV_PUSH(arena, problem->requires, fact_of(handover, number, "requires", *clause).clause);
    for (int axis = 0; axis < TV_GRID_AXES; axis++) {
        const TvExpr size = {TV_EXPR_GRID, .axis = axis}, zero = {TV_EXPR_NUMBER, .number = 0};
        const TvExpr *sides[][2] = {{&zero, &size}, {&size, own->grid[axis].expr}};
        for (size_t i = 0; i < 2 && sides[i][1]; i++) {
            const TvExpr relation = {i ? TV_EXPR_EQUAL : TV_EXPR_LESS, .operands = {sides[i], 2, 0}};
            TV_PUSH(arena, problem->requires,
                    fact_of(handover, number, "grid", (TvClause){"grid", .expr = &relation}).clause);
        }
    }
}

/* `left_out` is one of the facts, or NULL. */
static bool follows(const TvHandover *handover, size_t end, Facts facts, const Fact *left_out,
                    TvClause goal) {
    TvArena *arena = tv_arena_new();
    TvProblem problem = handover->joint;
    memset(&problem.requires, 0, sizeof problem.requires);
    for (size_t stage = 0; stage <= end && stage < handover->finished.count; stage++)
        add_sizes(arena, handover, stage, &problem);
    TV_EACH (fact, facts)
        if (fact != left_out)
            TV_PUSH(arena, problem.requires, fact->clause);
    TV_PUSH(arena, problem.ensures, goal);
    const bool holds = tv_proves_ensures(arena, &problem);
    tv_arena_free(arena);
    return holds;
}

static bool share_contents(TvArena *arena, const TvExpr *a, const TvExpr *b) {
    const TvExprParts firsts = parts_of(arena, a), seconds = parts_of(arena, b);
    TV_EACH (first, firsts)
        TV_EACH (second, seconds)
            if (tv_reads_contents(*first) && tv_reads_contents(*second) &&
                (*first)->param == (*second)->param)
                return true;
    return false;
}

/* The facts that prove the goal before this stage, none of them needless; or NULL. */
static json_t *prove(const TvHandover *handover, size_t end, TvClause goal) {
    Facts facts = facts_before(handover, end);
    bool is_spoken_of = false;
    TV_EACH (fact, facts)
        is_spoken_of |= share_contents(handover->arena, fact->clause.expr, goal.expr);
    if (!is_spoken_of || !follows(handover, end, facts, NULL, goal))
        return NULL;
    json_t *proof = json_object(), *from = tv_json_add_array(proof, "from"),
           *sizes = tv_json_add_array(proof, "sizes");
    for (size_t i = 0; i < facts.count;) {
        Fact *fact = &facts.items[i];
        if (follows(handover, end, facts, fact, goal)) {
            memmove(fact, fact + 1, (--facts.count - i) * sizeof *fact);
            continue;
        }
        if (fact->key) {
            json_t *object = tv_json_push_object(from);
            tv_json_set_integer(object, "stage", (int64_t)fact->stage + 1);
            tv_json_set_text(object, "key", fact->key);
            tv_json_set_text(object, "text", fact->clause.text);
        } else {
            tv_json_push(sizes, tv_json_new_text(fact->clause.text));
        }
        i++;
    }
    return proof;
}

/* A violation, even an accepted one, may write anywhere. */
static const json_t *proved_record(TvArena *arena, const TvFinishedStage *stage, const json_t *records) {
    TV_EACH_JSON (record, records)
        if (tv_json_is(record, "kernel", stage->problem->entry->name) &&
            !strcmp(tv_absolute_path(arena, tv_json_text(record, "file")),
                    tv_absolute_path(arena, stage->dump)))
            return tv_record_is_proved(record) ? record : NULL;
    return NULL;
}

static bool rests_on_a_check(const json_t *proof) {
    TV_EACH_JSON (fact, json_object_get(proof, "from"))
        if (tv_json_is(fact, "key", "requires"))
            return true;
    return false;
}

json_t *tv_judge_conditions(TvHandover *handover, const json_t *records) {
    const size_t count = handover->finished.count;
    for (size_t stage = 0; stage < count; stage++)
        handover->stages[stage].record =
            proved_record(handover->arena, &handover->finished.items[stage], records);
    json_t *conditions = json_array();
    for (size_t stage = 0; stage < count; stage++) {
        const TvProblem *problem = handover->finished.items[stage].problem;
        TV_EACH (clause, problem->requires) {
            if (!is_about_contents(handover->arena, clause->expr))
                continue;
            const TvClause goal = fact_of(handover, stage, "requires", *clause).clause;
            json_t *condition = tv_json_push_object(conditions), *proof = prove(handover, stage, goal);
            const bool is_input = !proof && is_kept(handover, goal.expr, 0, stage);
            json_t *restored =
                is_input && !is_kept(handover, goal.expr, stage, count) ? prove(handover, count, goal) : NULL;
            tv_json_set_integer(condition, "stage", (int64_t)stage + 1);
            tv_json_set_text(condition, "function", problem->function_name);
            tv_json_set_text(condition, "text", clause->text);
            tv_json_set_text(condition, "status",
                             !proof                    ? "checked"
                             : rests_on_a_check(proof) ? "implied"
                                                       : "proved");
            if (proof || restored)
                tv_json_set(condition, proof ? "proof" : "restored", proof ? proof : restored);
        }
    }
    return conditions;
}

static void append_proof(TvText *text, const json_t *proof) {
    const char *joint = ", from";
    TV_EACH_JSON (fact, json_object_get(proof, "from")) {
        tv_appendf(text, "%s stage %lld's %s `%s`", joint, (long long)tv_json_integer(fact, "stage"),
                   tv_json_text(fact, "key"), tv_json_text(fact, "text"));
        joint = " and";
    }
    joint = ", where";
    TV_EACH_JSON (relation, json_object_get(proof, "sizes")) {
        tv_appendf(text, "%s `%s`", joint, json_string_value(relation));
        joint = " and";
    }
}

const char *tv_conditions_text(TvArena *arena, const json_t *conditions) {
    TvText text = {.arena = arena};
    int64_t first_checked = INT64_MAX;
    TV_EACH_JSON (condition, conditions) {
        const int64_t stage = tv_json_integer(condition, "stage");
        const json_t *proof = json_object_get(condition, "proof"),
                     *restored = json_object_get(condition, "restored");
        TvText line = {.arena = arena};
        tv_appendf(&line, "stage %lld, %s: `%s` is %s", (long long)stage, tv_json_text(condition, "function"),
                   tv_json_text(condition, "text"),
                   !proof                    ? "checked on this run only"
                   : rests_on_a_check(proof) ? "implied by an earlier condition"
                   : first_checked < stage   ? "proved for all inputs that meet the earlier conditions"
                                             : "proved for all inputs");
        tv_append(&line, restored ? "; that a run restores it is proved" : "");
        append_proof(&line, proof ? proof : restored);
        tv_appendf(&text, "%s\n", tv_escape(arena, TV_FOR_TERMINAL, tv_text_string(&line)));
        first_checked = proof ? first_checked : (int64_t)tv_min(first_checked, stage);
    }
    return tv_text_string(&text);
}
