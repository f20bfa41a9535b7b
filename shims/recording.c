#define _GNU_SOURCE
#include "shims/recording.h"

#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "shims/protocol.h"

enum { LONGEST_ANSWER = 1 << 17, BYTECODE_HEADER = 12 };

typedef struct {
    Handle handle;
    void *answer; /* a module's number, a function's TvPlan, or NULL; never freed, since aliases share it */
} Known;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *known_handles;

AnyFunction next_function(const char *name) {
    static void *_Atomic driver;
    if (!driver)
        driver = dlopen(TV_NEXT_DRIVER, RTLD_NOW);
    void *symbol = driver ? dlsym(driver, name) : NULL;
    AnyFunction function;
    memcpy(&function, &symbol, sizeof function);
    return function;
}

static int compare_handles(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Handle));
}

/* A handle may be given out again after an unload, so NULL is remembered too. */
static void remember(Handle handle, void *answer) {
    Known *fresh = malloc(sizeof *fresh);
    if (!fresh)
        abort();
    *fresh = (Known){handle, answer};
    pthread_mutex_lock(&lock);
    Known **place = tsearch(fresh, &known_handles, compare_handles);
    if (place && *place != fresh) {
        **place = *fresh;
        free(fresh);
    }
    pthread_mutex_unlock(&lock);
}

static void *recall(Handle handle) {
    pthread_mutex_lock(&lock);
    Known **place = tfind(&handle, &known_handles, compare_handles);
    void *answer = place ? (*place)->answer : NULL;
    pthread_mutex_unlock(&lock);
    return answer;
}

static bool send_all(int connection, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        ssize_t count = send(connection, (const char *)bytes + done, length - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static void *receive_answer(int connection) {
    char *buffer = malloc(LONGEST_ANSWER);
    size_t length = 0;
    for (ssize_t count = 1; buffer && (count > 0 || (count < 0 && errno == EINTR));) {
        count = recv(connection, buffer + length, LONGEST_ANSWER - length, 0);
        length += count > 0 ? (size_t)count : 0;
    }
    void *answer = length > 0 ? malloc(length) : NULL;
    if (answer)
        memcpy(answer, buffer, length);
    free(buffer);
    return answer;
}

/* Returns the answer, or NULL. A program that outlives the capture goes on unrecorded. */
static void *request(TvRequest header, const void *body, size_t length) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *folder = getenv(TV_CAPTURE_FOLDER);
    int connection = folder ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;
    if (connection < 0)
        return NULL;
    (void)snprintf(address.sun_path, sizeof address.sun_path, "%s/%s", folder, TV_CAPTURE_SOCKET);
    int status;
    while ((status = connect(connection, (const struct sockaddr *)&address, sizeof address)) < 0 &&
           errno == EINTR)
        continue;
    bool is_sent = status == 0 && send_all(connection, &header, sizeof header) &&
                   send_all(connection, body, length) && shutdown(connection, SHUT_WR) == 0;
    void *answer = is_sent && header.kind != TV_TELL_LAUNCH ? receive_answer(connection) : NULL;
    close(connection);
    return answer;
}

static size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t cubin_length(const char *image) {
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    return larger(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
                  header.e_phoff + (size_t)header.e_phnum * header.e_phentsize);
}

static size_t read_varint(const unsigned char *image, size_t *at) {
    size_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
        value |= (size_t)(image[*at] & 0x7F) << shift;
        if (image[(*at)++] < 0x80)
            break;
    }
    return value;
}

/* A section is an id, whose top bit announces an alignment, a length, and its bytes. Id 0 ends them. */
static size_t bytecode_length(const unsigned char *image) {
    size_t at = BYTECODE_HEADER;
    for (unsigned id; (id = image[at++]) != 0;) {
        size_t length = read_varint(image, &at);
        size_t alignment = id & 0x80 ? larger(read_varint(image, &at), 1) : 1;
        at = (at + alignment - 1) / alignment * alignment + length;
    }
    return at;
}

/* The driver is given no length, so the image has to tell it. */
void note_module(Handle module, const void *image) {
    size_t length = 0;
    if (strncmp(image, ELFMAG, SELFMAG) == 0 && ((const char *)image)[EI_CLASS] == ELFCLASS64)
        length = cubin_length(image);
    else if (strcmp(image, TV_BYTECODE_MAGIC) == 0)
        length = bytecode_length(image);
    remember(module, length ? request((TvRequest){TV_ASK_MODULE, 0}, image, length) : NULL);
}

void note_module_file(Handle module, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *image = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    void *answer = NULL;
    if (image != MAP_FAILED) {
        answer = request((TvRequest){TV_ASK_MODULE, 0}, image, (size_t)status.st_size);
        munmap(image, (size_t)status.st_size);
    }
    if (file >= 0)
        close(file);
    remember(module, answer);
}

void note_function(Handle function, Handle module, const char *name) {
    const uint32_t *number = recall(module);
    remember(function, number ? request((TvRequest){TV_ASK_PLAN, *number}, name, strlen(name)) : NULL);
}

void note_alias(Handle alias, Handle original) {
    remember(alias, recall(original));
}

#define NEXT(name, ...) ((int (*)(__VA_ARGS__))next_function(name))

/* `extra` has pairs of a key and a value. Key 1 gives all parameters in one buffer. */
static const char *packed_parameters(void *const *extra) {
    for (; extra && extra[0]; extra += 2)
        if ((uintptr_t)extra[0] == 1)
            return extra[1];
    return NULL;
}

static bool read_slots(const TvPlan *plan, const Launch *launch, TvRawSlot *slots) {
    const char *packed = packed_parameters(launch->extra);
    for (size_t i = 0, offset = 0; i < plan->slot_count; offset += plan->slots[i++].bytes) {
        size_t bytes = plan->slots[i].bytes, size = 0;
        offset = (offset + bytes - 1) / bytes * bytes;
        if (!launch->parameters && !packed)
            return false;
        memcpy(&slots[i].bits, launch->parameters ? launch->parameters[i] : packed + offset, bytes);
        if (!plan->slots[i].wants_allocation)
            continue;
        Address base = 0;
        int (*find_allocation)(Address *, size_t *, Address) =
            NEXT("cuMemGetAddressRange_v2", Address *, size_t *, Address);
        if (find_allocation && find_allocation(&base, &size, slots[i].bits) == SUCCESS)
            slots[i].allocation_end = base + size;
    }
    return true;
}

/* 0 for an array that is empty or too long. */
static uint64_t bytes_to_copy(const TvSlotPlan *plan, const TvRawSlot *pointer) {
    uint64_t span = plan->is_list ? pointer[1].bits : 1;
    for (uint32_t axis = 0; axis < plan->rank; axis++) {
        uint64_t steps = pointer[1 + axis].bits - 1, stride = pointer[1 + plan->rank + axis].bits;
        if (steps >= TV_MAX_COPIED_ELEMENTS || (steps > 0 && stride >= TV_MAX_COPIED_ELEMENTS))
            return 0;
        span += steps * stride;
    }
    return span <= TV_MAX_COPIED_ELEMENTS ? span * plan->element_bytes : 0;
}

/* Waiting for a stream that is being captured into a graph would spoil the graph. */
static bool copy_from_device(const Launch *launch, void *to, Address from, size_t length) {
    int (*is_capturing)(Handle, int *) = NEXT("cuStreamIsCapturing", Handle, int *);
    int (*copy)(void *, Address, size_t, Handle) =
        NEXT("cuMemcpyDtoHAsync_v2", void *, Address, size_t, Handle);
    int (*wait_for_stream)(Handle) = NEXT("cuStreamSynchronize", Handle);
    int (*wait_for_all)(void) = NEXT("cuCtxSynchronize", void);
    int capturing = 0;
    return is_capturing && copy && wait_for_stream && wait_for_all &&
           is_capturing(launch->stream, &capturing) == SUCCESS && !capturing &&
           (!launch->is_graph_node || wait_for_all() == SUCCESS) &&
           copy(to, from, length, launch->stream) == SUCCESS && wait_for_stream(launch->stream) == SUCCESS;
}

void note_launch(const Launch *launch) {
    const TvPlan *plan = recall(launch->function);
    if (!plan)
        return;
    size_t length = sizeof(TvRawLaunch) + plan->slot_count * sizeof(TvRawSlot);
    TvRawLaunch *raw = calloc(1, length);
    if (raw && read_slots(plan, launch, raw->slots)) {
        for (size_t axis = 0; axis < 3; axis++)
            raw->grid[axis] = launch->grid[axis];
        for (size_t i = 0; i < plan->slot_count; i++) {
            size_t wanted = bytes_to_copy(&plan->slots[i], &raw->slots[i]);
            TvRawLaunch *grown = wanted ? realloc(raw, length + wanted) : NULL;
            raw = grown ? grown : raw;
            if (grown && copy_from_device(launch, (char *)raw + length, raw->slots[i].bits, wanted))
                length += raw->slots[i].copied_bytes = wanted;
        }
        free(request((TvRequest){TV_TELL_LAUNCH, plan->kernel}, raw, length));
    }
    free(raw);
}
