/* cuTile Python's cuLaunchKernelEx. Here the very function and its very slots are seen. */
#include <string.h>

#include "shims/guard/plan.h"
#include "shims/guard/table.h"

enum { NOT_PERMITTED = 800, DEPENDENT_LAUNCH = 6 };

typedef struct {
    int id;
    _Alignas(8) int value[16];
} DriverAttribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    Handle stream;
    const DriverAttribute *attributes;
    unsigned attribute_count;
} DriverConfig;

/* A callback of ctypes that fails gives 0. */
typedef enum { REFUSE, PASS_ONCE, PASS_FROM_NOW } GuardAnswer;

typedef int DriverLaunch(const DriverConfig *config, Handle function, void **parameters, void **extra);
typedef GuardAnswer GuardQuestion(Handle function, const unsigned *sizes, void **parameters, Handle stream,
                                  bool is_dependent);

static DriverLaunch *launch_on_driver;
static GuardQuestion *ask;
static WordTable plans; /* by function */

DRIVER_API(tileverify_guard_driver, DriverLaunch *launch, GuardQuestion *question) {
    launch_on_driver = launch;
    ask = question;
    return SUCCESS;
}

/* The driver may give out a handle again, and then the plan is NULL. */
DRIVER_API(tileverify_guard_function, uint64_t function, const TvKeyPlan *plan) {
    table_set(&plans, &function, 1, plan);
    return SUCCESS;
}

static uint64_t slot_bits(const TvKeyPlan *plan, void *const *parameters, size_t slot) {
    uint64_t bits = 0;
    if (plan->slots[slot].bytes == sizeof(uint32_t))
        memcpy(&bits, parameters[slot], sizeof(uint32_t));
    else if (plan->slots[slot].bytes == sizeof bits)
        memcpy(&bits, parameters[slot], sizeof bits);
    else
        memcpy(&bits, parameters[slot], plan->slots[slot].bytes);
    return bits;
}

/* Where this wraps, the sizes alone have the launch refused. */
static KeyReach reach_of(const TvKeyPlan *plan, void *const *parameters, size_t slot) {
    const TvKeySlot *array = &plan->slots[slot];
    const uint64_t address = slot_bits(plan, parameters, slot);
    uint64_t span = 1;
    for (size_t size = slot + 1; size <= slot + array->rank; size++) {
        if (slot_bits(plan, parameters, size) == 0)
            return (KeyReach){address, 0, 0};
        span += (slot_bits(plan, parameters, size) - 1) * slot_bits(plan, parameters, size + array->rank);
    }
    return (KeyReach){address, address, address + span * array->element_bytes};
}

static bool is_dependent(const DriverConfig *config) {
    for (unsigned i = 0; i < config->attribute_count; i++)
        if (config->attributes[i].id == DEPENDENT_LAUNCH && config->attributes[i].value[0])
            return true;
    return false;
}

static bool make_key(LaunchKey *key, const DriverConfig *config, Handle function, void *const *parameters) {
    const TvKeyPlan *plan = table_get(&plans, &(uint64_t){(uintptr_t)function}, 1);
    if (!plan || !plan->is_current || !parameters)
        return false;
    start_key(key, plan);
    add_word(key, is_dependent(config));
    for (size_t axis = 0; axis < 3; axis++)
        add_word(key, config->grid[axis]);
    for (size_t slot = 0; slot < plan->slot_count; slot++)
        if (plan->slots[slot].element_bytes)
            add_pointer(key, &plan->slots[slot], reach_of(plan, parameters, slot));
        else
            add_word(key, slot_bits(plan, parameters, slot) & plan->slots[slot].mask);
    return finish_key(key);
}

DRIVER_API(tileverify_guard_launch, const DriverConfig *config, Handle function, void **parameters,
           void **extra) {
    LaunchKey key;
    if (!make_key(&key, config, function, parameters) || !is_remembered(&key)) {
        const GuardAnswer answer =
            ask(function, config->grid, parameters, config->stream, is_dependent(config));
        if (answer != PASS_ONCE && answer != PASS_FROM_NOW)
            return NOT_PERMITTED;
        if (answer == PASS_FROM_NOW && make_key(&key, config, function, parameters))
            remember_key(&key);
    }
    return launch_on_driver(config, function, parameters, extra);
}
