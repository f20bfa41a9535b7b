/* The driver behind the recorder for --no-gpu. It poses as one device whose memory is the host's. Copies and
 * fills happen at once, unless a stream is being captured. Kernels are not its business: capture runs them.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "shims/driver.h"
#include "shims/protocol.h"

/* A definition leaves out the parameters after the last one that it reads. */
#define DOES_NOTHING(name)                                                                                   \
    DRIVER_API(name, void) {                                                                                 \
        return SUCCESS;                                                                                      \
    }

#define ANSWERS(name, Type, value)                                                                           \
    DRIVER_API(name, Type *answer) {                                                                         \
        *answer = (value);                                                                                   \
        return SUCCESS;                                                                                      \
    }

#define ANSWERS_ABOUT_HANDLE(name, Type, value)                                                              \
    DRIVER_API(name, Handle handle, Type *answer) {                                                          \
        (void)handle;                                                                                        \
        *answer = (value);                                                                                   \
        return SUCCESS;                                                                                      \
    }

#define CREATES(name) ANSWERS(name, Address, ++last_handle)

#define MEMORY_BYTES ((size_t)80 << 30)
enum { CONTEXT = 1 << 12, DRIVER_VERSION = 13050, READS_AND_WRITES = 3, LARGEST_MARKED = 1 << 24 };

static _Atomic Address last_handle = CONTEXT;

/* clang-format off */
DOES_NOTHING(cuInit) DOES_NOTHING(cuCtxSetCurrent) DOES_NOTHING(cuCtxPushCurrent_v2) DOES_NOTHING(cuCtxSetFlags)
DOES_NOTHING(cuCtxSetLimit) DOES_NOTHING(cuCtxSynchronize) DOES_NOTHING(cuDevicePrimaryCtxRelease_v2)
DOES_NOTHING(cuDevicePrimaryCtxSetFlags_v2) DOES_NOTHING(cuModuleUnload) DOES_NOTHING(cuLibraryUnload)
DOES_NOTHING(cuFuncSetAttribute) DOES_NOTHING(cuFuncSetCacheConfig) DOES_NOTHING(cuKernelSetAttribute)
DOES_NOTHING(cuLaunchKernel) DOES_NOTHING(cuLaunchKernelEx) DOES_NOTHING(cuLaunchCooperativeKernel)
DOES_NOTHING(cuLaunchKernel_ptsz) DOES_NOTHING(cuLaunchKernelEx_ptsz) DOES_NOTHING(cuLaunchCooperativeKernel_ptsz)
DOES_NOTHING(cuGraphKernelNodeSetParams_v2) DOES_NOTHING(cuGraphExecKernelNodeSetParams_v2)
DOES_NOTHING(cuGraphNodeSetParams) DOES_NOTHING(cuGraphExecNodeSetParams) DOES_NOTHING(cuStreamDestroy_v2)
DOES_NOTHING(cuStreamQuery) DOES_NOTHING(cuStreamSynchronize) DOES_NOTHING(cuStreamWaitEvent)
DOES_NOTHING(cuEventDestroy_v2) DOES_NOTHING(cuEventQuery) DOES_NOTHING(cuEventRecord)
DOES_NOTHING(cuEventRecordWithFlags) DOES_NOTHING(cuMemPoolSetAccess)
DOES_NOTHING(cuEventSynchronize) DOES_NOTHING(cuGraphExecDestroy)
DOES_NOTHING(cuThreadExchangeStreamCaptureMode) DOES_NOTHING(cuMemPoolDestroy) DOES_NOTHING(cuMemPoolSetAttribute)

CREATES(cuEventCreate) CREATES(cuDeviceGetDefaultMemPool) CREATES(cuMemPoolCreate) CREATES(cuDeviceGetMemPool)

ANSWERS(cuDriverGetVersion, int, DRIVER_VERSION)
ANSWERS(cuDeviceGetCount, int, 1)
ANSWERS(cuDeviceGet, int, 0)
ANSWERS(cuDeviceTotalMem_v2, size_t, MEMORY_BYTES)
ANSWERS(cuDevicePrimaryCtxRetain, Address, CONTEXT)
ANSWERS(cuCtxGetCurrent, Address, CONTEXT)
ANSWERS(cuCtxGetDevice, int, 0)
ANSWERS(cuMemPoolGetAccess, int, READS_AND_WRITES)
ANSWERS(cuFuncGetAttribute, int, 0)
ANSWERS(cuKernelGetAttribute, int, 0)
ANSWERS(cuEventElapsedTime_v2, float, 0.01F)
ANSWERS_ABOUT_HANDLE(cuCtxGetId, uint64_t, 1)
ANSWERS_ABOUT_HANDLE(cuStreamGetId, uint64_t, (uintptr_t)handle)
ANSWERS_ABOUT_HANDLE(cuStreamGetCtx, Address, CONTEXT)
ANSWERS_ABOUT_HANDLE(cuStreamGetGreenCtx, Address, 0)
ANSWERS_ABOUT_HANDLE(cuStreamGetDevice, int, 0)
ANSWERS_ABOUT_HANDLE(cuStreamGetFlags, unsigned, (uintptr_t)handle > CONTEXT && (uintptr_t)handle % 2)
ANSWERS_ABOUT_HANDLE(cuStreamGetPriority, int, 0)
ANSWERS_ABOUT_HANDLE(cuGetErrorName, const char *, "CUDA_ERROR_NOT_SUPPORTED")
ANSWERS_ABOUT_HANDLE(cuGetErrorString, const char *, "not possible under `tileverify capture --no-gpu`")
    /* clang-format on */

    DRIVER_API(cuCtxPopCurrent_v2, Address *context) {
    if (context)
        *context = CONTEXT;
    return SUCCESS;
}

/* The handle is odd for a stream that does not wait for the default one. */
DRIVER_API(cuStreamCreate, Address *stream, unsigned flags) {
    *stream = 2 * ++last_handle + flags % 2;
    return SUCCESS;
}

DRIVER_API(cuStreamCreateWithPriority, Address *stream, unsigned flags) {
    return cuStreamCreate(stream, flags);
}

DRIVER_API(cuCtxGetStreamPriorityRange, int *least, int *greatest) {
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return SUCCESS;
}

DRIVER_API(cuMemPoolGetAttribute, Handle pool, int attribute, void *value) {
    enum { FIRST_SIZE = 4, LAST_SIZE = 8 };
    (void)pool;
    memset(value, 0, attribute >= FIRST_SIZE && attribute <= LAST_SIZE ? sizeof(uint64_t) : sizeof(int));
    return SUCCESS;
}

DRIVER_API(cuDeviceGetName, char *name, int length) {
    return snprintf(name, (size_t)length, "tileverify stub") > 0 ? SUCCESS : INVALID_VALUE;
}

enum {
    THREADS_PER_BLOCK = 1,
    GRID_X = 5,
    GRID_Y,
    GRID_Z,
    WARP_SIZE = 10,
    MULTIPROCESSORS = 16,
    L2_BYTES = 38,
    MAJOR = 75,
    MINOR,
    SHARED_BYTES = 97,
    HAS_MEMORY_POOLS = 115,
    ATTRIBUTE_COUNT
};

/* An H100's, but for the architecture. The rest are 0. */
DRIVER_API(cuDeviceGetAttribute, int *value, unsigned attribute) {
    const char *name = getenv(TV_CAPTURE_NO_GPU);
    int architecture = name && strncmp(name, "sm_", 3) == 0 ? (int)strtol(name + 3, NULL, 10) : 90;
    const int values[ATTRIBUTE_COUNT] = {[THREADS_PER_BLOCK] = 1024,
                                         [GRID_X] = INT32_MAX,
                                         [GRID_Y] = 65535,
                                         [GRID_Z] = 65535,
                                         [WARP_SIZE] = 32,
                                         [MULTIPROCESSORS] = 132,
                                         [L2_BYTES] = 50 << 20,
                                         [MAJOR] = architecture / 10,
                                         [MINOR] = architecture % 10,
                                         [SHARED_BYTES] = 227 << 10,
                                         [HAS_MEMORY_POOLS] = 1};
    *value = attribute < ATTRIBUTE_COUNT ? values[attribute] : 0;
    return SUCCESS;
}

enum { POINTER_CONTEXT = 1, POINTER_DEVICE = 9, POINTER_CAN_BE_SHARED };

DRIVER_API(cuPointerGetAttribute, void *value, int attribute) {
    if (attribute == POINTER_CONTEXT)
        *(Address *)value = CONTEXT;
    else if (attribute == POINTER_DEVICE || attribute == POINTER_CAN_BE_SHARED)
        *(int *)value = 0;
    else
        return NOT_SUPPORTED;
    return SUCCESS;
}

typedef struct Allocation Allocation;
struct Allocation {
    char *start;
    size_t size;
    Allocation *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Allocation *allocations;

/* Pages that are never touched cost nothing, so a program may ask for more than this machine has. */
static int allocate(void **start, size_t size) {
    Allocation *allocation = malloc(sizeof *allocation);
    size += size == 0;
    *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!allocation || *start == MAP_FAILED) {
        free(allocation);
        return OUT_OF_MEMORY;
    }
    if (size <= LARGEST_MARKED)
        memset(*start, TV_UNINITIALISED_BYTE, size);
    pthread_mutex_lock(&lock);
    *allocation = (Allocation){*start, size, allocations};
    allocations = allocation;
    pthread_mutex_unlock(&lock);
    return SUCCESS;
}

/* Under the lock. It points at NULL where no allocation has the address. */
static Allocation **link_to(const char *address) {
    Allocation **link = &allocations;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->start >= (*link)->size)
        link = &(*link)->next;
    return link;
}

static int release(const char *start) {
    pthread_mutex_lock(&lock);
    Allocation **link = link_to(start), *allocation = *link;
    if (allocation) {
        *link = allocation->next;
        munmap(allocation->start, allocation->size);
    }
    pthread_mutex_unlock(&lock);
    free(allocation);
    return SUCCESS;
}

DRIVER_API(cuMemGetAddressRange_v2, void **start, size_t *size, const char *address) {
    pthread_mutex_lock(&lock);
    const Allocation *allocation = *link_to(address);
    if (allocation && start)
        *start = allocation->start;
    if (allocation && size)
        *size = allocation->size;
    pthread_mutex_unlock(&lock);
    return allocation ? SUCCESS : NOT_FOUND;
}

#define ALLOCATES(name)                                                                                      \
    DRIVER_API(name, void **start, size_t size) {                                                            \
        return allocate(start, size);                                                                        \
    }

#define RELEASES(name)                                                                                       \
    DRIVER_API(name, const char *start) {                                                                    \
        return release(start);                                                                               \
    }

/* clang-format off */
ALLOCATES(cuMemAlloc_v2) ALLOCATES(cuMemAllocAsync) ALLOCATES(cuMemAllocFromPoolAsync)
ALLOCATES(cuMemAllocHost_v2) ALLOCATES(cuMemAllocManaged) ALLOCATES(cuMemHostAlloc)
RELEASES(cuMemFree_v2) RELEASES(cuMemFreeAsync) RELEASES(cuMemFreeHost)
    /* clang-format on */

    DRIVER_API(cuMemGetInfo_v2, size_t *available, size_t *total) {
    *available = *total = MEMORY_BYTES;
    return SUCCESS;
}

DRIVER_API(cuMemHostGetDevicePointer_v2, void **device, void *host) {
    *device = host;
    return SUCCESS;
}

DRIVER_API(cuStreamWriteValue32_v2, Handle stream, uint32_t *to, uint32_t value) {
    (void)stream;
    *to = value;
    return SUCCESS;
}

/* A module's handle is the place of its entries' names, and a function's is its name. */
#define LOADS(name) ANSWERS(name, void *, calloc(1, sizeof(const TvModuleAnswer *)))

#define FINDS(name)                                                                                          \
    DRIVER_API(name, char **function, Handle module, const char *entry) {                                    \
        (void)module;                                                                                        \
        return (*function = strdup(entry)) ? SUCCESS : OUT_OF_MEMORY;                                        \
    }

#define CONVERTS(name)                                                                                       \
    DRIVER_API(name, Handle *answer, Handle handle) {                                                        \
        *answer = handle;                                                                                    \
        return SUCCESS;                                                                                      \
    }

#define LISTS(counter, name)                                                                                 \
    DRIVER_API(counter, unsigned *count, const TvModuleAnswer **module) {                                    \
        *count = *module ? (*module)->entry_count : 0;                                                       \
        return SUCCESS;                                                                                      \
    }                                                                                                        \
    DRIVER_API(name, const char **functions, unsigned room, const TvModuleAnswer **module) {                 \
        for (unsigned i = 0; *module && i < room && i < (*module)->entry_count; i++)                         \
            functions[i] = i ? strchr(functions[i - 1], 0) + 1 : (*module)->names;                           \
        return SUCCESS;                                                                                      \
    }

/* clang-format off */
LOADS(cuModuleLoad) LOADS(cuModuleLoadData) LOADS(cuModuleLoadDataEx) LOADS(cuModuleLoadFatBinary)
LOADS(cuLibraryLoadData) LOADS(cuLibraryLoadFromFile) FINDS(cuModuleGetFunction) FINDS(cuLibraryGetKernel)
CONVERTS(cuLibraryGetModule) CONVERTS(cuKernelGetFunction) CONVERTS(cuKernelGetName) CONVERTS(cuFuncGetName)
LISTS(cuModuleGetFunctionCount, cuModuleEnumerateFunctions) LISTS(cuLibraryGetKernelCount, cuLibraryEnumerateKernels)
    /* clang-format on */

    DRIVER_API(tileverify_name_entries, const TvModuleAnswer **module, const TvModuleAnswer *entries) {
    *module = entries;
    return SUCCESS;
}

/* The CUDA runtime asks for this first. It then reports no device, which its users take calmly. */
DRIVER_API(cuGetExportTable, void) {
    void *symbol = dlsym(RTLD_DEFAULT, "tileverify_note_real_runtime");
    int (*note)(void);
    memcpy(&note, &symbol, sizeof note);
    if (note)
        note();
    return NO_DEVICE;
}

static int unsupported(void) {
    return NOT_SUPPORTED;
}

/* Programs look up more functions than they call, so every name is found. */
DRIVER_API(cuGetProcAddress_v2, const char *name, AnyFunction *function, int version, uint64_t flags,
           int *outcome) {
    (void)version, (void)flags;
    char newer[128];
    (void)snprintf(newer, sizeof newer, "%s_v2", name);
    void *self = dlopen(TV_NEXT_DRIVER, RTLD_NOW);
    void *symbol = dlsym(self, newer) ? dlsym(self, newer) : dlsym(self, name);
    *function = (AnyFunction)unsupported;
    if (symbol)
        memcpy(function, &symbol, sizeof symbol);
    if (outcome)
        *outcome = SUCCESS;
    return SUCCESS;
}
