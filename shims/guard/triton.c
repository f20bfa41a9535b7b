/* The key of a Triton launch, from its Python arguments. Asking a tensor for its sizes in Python would cost a
 * tenth of the launch. Only the stable C interfaces of CPython and PyTorch are used, so no header is needed.
 */
#include <sys/types.h>

#include "shims/guard/plan.h"

typedef struct PyObject PyObject;
typedef PyObject *FastFunction(PyObject *self, PyObject *const *arguments, ssize_t count);

typedef struct {
    const char *name;
    FastFunction *function;
    int flags;
    const char *help;
} PyMethodDef;

enum { METH_FASTCALL = 0x80 };

PyObject *PyBool_FromLong(long value);
PyObject *PyCFunction_NewEx(PyMethodDef *method, PyObject *self, PyObject *module);
PyObject *PyErr_Occurred(void);
PyObject *PyObject_GetAttr(PyObject *object, PyObject *name);
PyObject *PyObject_Type(PyObject *object);
PyObject *PyTuple_GetItem(PyObject *tuple, ssize_t index);
int PyType_IsSubtype(PyObject *type, PyObject *base);
unsigned long long PyLong_AsUnsignedLongLongMask(PyObject *number);
void *PyLong_AsVoidPtr(PyObject *number);
void PyErr_Clear(void);
void Py_DecRef(PyObject *object);

/* A tensor's handle is the address of its `_cdata`. The functions are PyTorch's aoti_torch_*, and return 0
 * for success. Also in python/tileverify/guarding/native.py. */
typedef struct {
    PyObject *tensor_type, *cdata_name;
    int32_t (*get_data_ptr)(Handle *tensor, uint64_t *address);
    int32_t (*get_dim)(Handle *tensor, int64_t *rank);
    int32_t (*get_sizes)(Handle *tensor, const int64_t **sizes);
    int32_t (*get_strides)(Handle *tensor, const int64_t **strides);
    int32_t (*get_dtype)(Handle *tensor, int32_t *type);
    int32_t (*get_storage_offset)(Handle *tensor, int64_t *elements);
    int32_t (*get_storage_size)(Handle *tensor, int64_t *bytes);
    size_t (*dtype_element_size)(int32_t type);
} TorchInterface;

static TorchInterface torch;

DRIVER_API(tileverify_guard_torch, const TorchInterface *interface) {
    torch = *interface;
    return SUCCESS;
}

static Handle find_tensor(LaunchKey *key, PyObject *value) {
    PyObject *type = PyObject_Type(value);
    const bool is_tensor = torch.tensor_type && PyType_IsSubtype(type, torch.tensor_type);
    add_word(key, (uintptr_t)type);
    Py_DecRef(type);
    PyObject *number = is_tensor ? PyObject_GetAttr(value, torch.cdata_name) : NULL;
    Handle tensor = number ? PyLong_AsVoidPtr(number) : NULL;
    Py_DecRef(number);
    return tensor;
}

static bool add_tensor(LaunchKey *key, const TvKeySlot *slot, PyObject *value) {
    Handle tensor = find_tensor(key, value);
    uint64_t address = 0, span = 1;
    int64_t rank = 0, offset = 0, bytes = 0;
    int32_t type = 0;
    const int64_t *sizes = NULL, *strides = NULL;
    if (!tensor || torch.get_data_ptr(&tensor, &address) || torch.get_dim(&tensor, &rank) ||
        torch.get_sizes(&tensor, &sizes) || torch.get_strides(&tensor, &strides) ||
        torch.get_dtype(&tensor, &type) || torch.get_storage_offset(&tensor, &offset) ||
        torch.get_storage_size(&tensor, &bytes))
        return false;
    const uint64_t width = torch.dtype_element_size(type), start = address - (uint64_t)offset * width;
    bool is_empty = false;
    add_word(key, width << 32 | (uint64_t)rank);
    for (int64_t axis = 0; axis < rank; axis++) {
        add_word(key, (uint64_t)sizes[axis]);
        add_word(key, (uint64_t)strides[axis]);
        span += (uint64_t)(sizes[axis] - 1) * (uint64_t)strides[axis];
        is_empty |= sizes[axis] == 0;
    }
    add_pointer(key, slot,
                is_empty ? (KeyReach){address, 0, 0} : (KeyReach){address, start, start + (uint64_t)bytes});
    return is_empty || ((uint64_t)offset + span) * width <= (uint64_t)bytes;
}

static bool add_slot(LaunchKey *key, const TvKeySlot *slot, PyObject *call) {
    if (!slot->mask && !slot->element_bytes)
        return true;
    PyObject *value = PyTuple_GetItem(call, slot->argument);
    if (!value || slot->element_bytes)
        return value && add_tensor(key, slot, value);
    const uint64_t bits = PyLong_AsUnsignedLongLongMask(value);
    add_word(key, bits & slot->mask);
    return bits != UINT64_MAX || !PyErr_Occurred();
}

/* The arguments are a plan's address, or 0, and the tuple of the launcher's call, which starts with the grid.
 */
static bool make_key(LaunchKey *key, PyObject *const *arguments, ssize_t count) {
    const TvKeyPlan *plan = count == 2 ? PyLong_AsVoidPtr(arguments[0]) : NULL;
    bool has_key = plan && plan->is_current;
    start_key(key, plan);
    for (uint32_t axis = 0; has_key && axis < 3; axis++)
        has_key = add_slot(key, &(TvKeySlot){.mask = UINT64_MAX, .argument = axis}, arguments[1]);
    for (size_t slot = 0; has_key && slot < plan->slot_count; slot++)
        has_key = add_slot(key, &plan->slots[slot], arguments[1]);
    if (!has_key)
        PyErr_Clear();
    return has_key && finish_key(key);
}

static PyObject *is_known(PyObject *self, PyObject *const *arguments, ssize_t count) {
    LaunchKey key;
    (void)self;
    return PyBool_FromLong(make_key(&key, arguments, count) && is_remembered(&key));
}

static PyObject *remember(PyObject *self, PyObject *const *arguments, ssize_t count) {
    LaunchKey key;
    (void)self;
    const bool has_key = make_key(&key, arguments, count);
    if (has_key)
        remember_key(&key);
    return PyBool_FromLong(has_key);
}

DRIVER_API(tileverify_guard_functions, PyObject **functions) {
    static PyMethodDef methods[] = {{"is_known", is_known, METH_FASTCALL, NULL},
                                    {"remember", remember, METH_FASTCALL, NULL}};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++)
        functions[i] = PyCFunction_NewEx(&methods[i], NULL, NULL);
    return SUCCESS;
}
