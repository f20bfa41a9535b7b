#include "encoder/fix/patch.h"

typedef struct {
    TvArena *arena;
    TvEdits edits;
    TvFunction *copy;
    const TvValue **images; /* by the original's value id */
} Patcher;

static const TvValue *image_of(const Patcher *patcher, const TvValue *value) {
    return value ? patcher->images[value->id] : NULL;
}

static TvValues images_of(const Patcher *patcher, TvValues values) {
    TvValues images = {0};
    TV_EACH (value, values)
        TV_PUSH(patcher->arena, images, image_of(patcher, *value));
    return images;
}

static TvValues define(Patcher *patcher, TvValues values, const TvOp *op, const TvRegion *region) {
    TV_EACH (value, values) {
        TvValue copy = {(*value)->type, (*value)->id, op, region, (*value)->position};
        patcher->images[copy.id] = tv_duplicate(patcher->arena, &copy, 1, sizeof copy);
    }
    return images_of(patcher, values);
}

static TvOp *append(Patcher *patcher, TvRegion *region, TvOp op) {
    op.parent = region;
    op.index = patcher->copy->ops.count;
    TvOp *kept = tv_duplicate(patcher->arena, &op, 1, sizeof op);
    TV_PUSH(patcher->arena, region->ops, kept);
    TV_PUSH(patcher->arena, patcher->copy->ops, kept);
    return kept;
}

/* A join takes the place of the operation's token, which is its last operand. */
static void add_wait(Patcher *patcher, TvRegion *region, TvOp *op, const TvValue *token) {
    if (op->roles.token) {
        TvOp *join = append(patcher, region, (TvOp){.code = TV_OP_JOIN_TOKENS});
        TV_PUSH(patcher->arena, join->operands, op->roles.token);
        TV_PUSH(patcher->arena, join->operands, token);
        TvValue joined = {.type = token->type, .id = patcher->copy->value_count++, .op = join};
        token = tv_duplicate(patcher->arena, &joined, 1, sizeof joined);
        TV_PUSH(patcher->arena, join->results, token);
        op->operands.count--;
    }
    TV_PUSH(patcher->arena, op->operands, token);
    op->roles.token = token;
}

static TvOp edited(Patcher *patcher, TvRegion *region, const TvOp *original) {
    TvOp op = *original;
    const TvRoles *roles = &original->roles;
    op.operands = images_of(patcher, original->operands);
    op.roles = (TvRoles){image_of(patcher, roles->target), images_of(patcher, roles->indices),
                         image_of(patcher, roles->value),  image_of(patcher, roles->expected),
                         image_of(patcher, roles->mask),   image_of(patcher, roles->padding),
                         image_of(patcher, roles->token)};
    op.lane_orders = (TvLaneOrders){0};
    TV_EACH (order, original->lane_orders) {
        TV_PUSH(patcher->arena, op.lane_orders, *order);
        op.lane_orders.items[op.lane_orders.count - 1].load =
            image_of(patcher, tv_result(order->load, 0))->op;
    }
    TV_EACH (edit, patcher->edits) {
        if (edit->op != original)
            continue;
        switch (edit->kind) {
        case TV_EDIT_WAIT: add_wait(patcher, region, &op, image_of(patcher, edit->token)); break;
        case TV_EDIT_ORDERING: op.attributes.ordering = edit->ordering; break;
        case TV_EDIT_SCOPE: op.attributes.scope = TV_SCOPE_DEVICE; break;
        }
    }
    return op;
}

static const TvRegion *copy_region(Patcher *patcher, const TvRegion *original, const TvOp *owner) {
    TvRegion *region = TV_NEW(patcher->arena, TvRegion);
    region->owner = owner;
    region->arguments = define(patcher, original->arguments, NULL, region);
    TV_EACH (each, original->ops) {
        TvOp *op = append(patcher, region, edited(patcher, region, *each));
        op->regions.count = op->regions.capacity = 0;
        TV_EACH (inner, (*each)->regions)
            TV_PUSH(patcher->arena, op->regions, copy_region(patcher, *inner, op));
        op->results = define(patcher, (*each)->results, op, NULL);
    }
    return region;
}

const TvFunction *tv_patch(TvArena *arena, const TvFunction *function, TvEdits edits) {
    TvFunction *copy = tv_duplicate(arena, function, 1, sizeof *function);
    copy->ops = (TvOps){0};
    Patcher patcher = {arena, edits, copy, TV_NEW_ARRAY(arena, const TvValue *, function->value_count)};
    copy->body = copy_region(&patcher, function->body, NULL);
    return copy;
}
