#define _GNU_SOURCE
#include "shims/modules.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BYTECODE_HEADER = 12 };

/* A symbol of every cubin that tileiras makes. */
static const char tile_mark[] = "___NV_TILE_LAUNCH_META_DATA___";

/* Whether Triton is loading or launching on this thread, under the Python hooks. */
static _Thread_local bool is_announced;

/* What these point to is never freed, since aliases share it. */
typedef struct {
    Handle handle;
    bool is_tile_ir, is_triton;
    bool is_mixed;                /* a fatbin, in which only some kernels may be Tile IR */
    const TvModuleAnswer *module; /* NULL where capture does not have the bytecode */
    const TvPlan *plan;
    const char *name;
} Known;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *known_handles;

static int compare_handles(const void *a, const void *b) {
    return memcmp(a, b, sizeof(Handle));
}

/* A handle may be given out again after an unload, so other code is remembered too. */
static void remember(Handle handle, Known known) {
    Known *fresh = extend(&(Bytes){0}, sizeof *fresh);
    *fresh = known;
    fresh->handle = handle;
    pthread_mutex_lock(&lock);
    Known **place = tsearch(fresh, &known_handles, compare_handles);
    if (!place)
        abort();
    if (*place != fresh) {
        **place = *fresh;
        free(fresh);
    }
    pthread_mutex_unlock(&lock);
}

static Known recall(Handle handle) {
    pthread_mutex_lock(&lock);
    Known **place = tfind(&handle, &known_handles, compare_handles);
    Known known = place ? **place : (Known){0};
    pthread_mutex_unlock(&lock);
    return known;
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

static bool is_tile_cubin(const char *image, size_t length) {
    return length >= SELFMAG && memcmp(image, ELFMAG, SELFMAG) == 0 &&
           memmem(image, length, tile_mark, strlen(tile_mark));
}

/* A container and each of its entries have a header that tells its own size and that of what follows. The
 * CUDA runtime passes a wrapper that points to the container. */
static bool is_fatbin_with_tile_ir(const char *image) {
    enum { TILE_IR_ENTRY = 128 };
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t bytes;
    } container;
    struct {
        uint16_t kind, version;
        uint32_t header_bytes;
        uint64_t bytes;
    } entry;
    if (strncmp(image, "\xB1\x43\x62\x46", 4) == 0)
        memcpy(&image, image + 8, sizeof image);
    if (!image || strncmp(image, "\x50\xED\x55\xBA", 4) != 0)
        return false;
    memcpy(&container, image, sizeof container);
    for (uint64_t at = 0; at + sizeof entry <= container.bytes; at += entry.header_bytes + entry.bytes) {
        memcpy(&entry, image + container.header_bytes + at, sizeof entry);
        const char *code = image + container.header_bytes + at + entry.header_bytes;
        if (entry.header_bytes == 0 || entry.header_bytes + entry.bytes > container.bytes - at)
            return false;
        if (entry.kind == TILE_IR_ENTRY || is_tile_cubin(code, entry.bytes))
            return true;
    }
    return false;
}

static void note_image(Handle module, const void *image, size_t length, bool is_triton) {
    Known known = {.is_triton = is_triton};
    known.is_tile_ir = known.is_mixed = is_fatbin_with_tile_ir(image);
    if (length > 0 && !known.is_mixed) {
        known.module =
            (const TvModuleAnswer *)request((TvMessageHeader){TV_ASK_MODULE, 0}, image, length).bytes;
        known.is_tile_ir = known.module || is_tile_cubin(image, length);
    }
    if (known.module) /* only the stub has this call */
        (void)CALL_DRIVER("tileverify_name_entries", (Handle, const TvModuleAnswer *), module, known.module);
    remember(module, known);
}

/* The driver is given no length, so the image has to tell it. */
void note_module(Handle module, const void *image) {
    size_t length = 0;
    if (strncmp(image, ELFMAG, SELFMAG) == 0 && ((const char *)image)[EI_CLASS] == ELFCLASS64)
        length = cubin_length(image);
    else if (strcmp(image, TV_BYTECODE_MAGIC) == 0)
        length = bytecode_length(image);
    note_image(module, image, length, is_announced);
}

/* Other launchers take cubins from there. */
static bool is_in_tritons_cache(const char *path) {
    char ttir[PATH_MAX];
    const char *dot = strrchr(path, '.');
    return dot && snprintf(ttir, sizeof ttir, "%.*s.ttir", (int)(dot - path), path) > 0 &&
           access(ttir, F_OK) == 0;
}

void note_module_file(Handle module, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *image = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    if (image == MAP_FAILED) {
        report_fault("the driver loaded %s, which capture could not read", path);
        remember(module, (Known){0});
    } else {
        note_image(module, image, (size_t)status.st_size, is_in_tritons_cache(path));
        munmap(image, (size_t)status.st_size);
    }
    if (file >= 0)
        close(file);
}

void note_function(Handle function, Handle module, const char *name) {
    Known known = recall(module);
    if (!name && known.module && known.module->entry_count == 1)
        name = known.module->names;
    known.name = (known.is_tile_ir || known.is_triton) && name ? strdup(name) : NULL;
    known.plan = NULL;
    remember(function, known);
}

void note_alias(Handle alias, Handle original) {
    remember(alias, recall(original));
}

const TvPlan *plan_of(Handle function, bool has_threads) {
    Known known = recall(function);
    if (known.is_triton && !is_announced)
        report_fault("%s was launched and not recorded: it did not go through Triton's launcher",
                     known.name ? known.name : "a Triton kernel");
    if (!known.is_tile_ir || known.plan || (known.is_mixed && has_threads))
        return known.plan;
    if (!known.module) {
        report_fault("%s was launched, but it was compiled before the capture, so its Tile IR was not seen",
                     known.name ? known.name : "a kernel");
    } else if (!known.name) {
        report_fault("a Tile IR kernel was launched whose name the driver does not tell");
    } else {
        TvMessageHeader header = {TV_ASK_PLAN, known.module->number};
        known.plan = (const TvPlan *)request(header, known.name, strlen(known.name)).bytes;
        remember(function, known);
    }
    return known.plan;
}

bool triton_is_launching(void) {
    return is_announced;
}

DRIVER_API(tileverify_announce, bool is_launching) {
    is_announced = is_launching;
    return SUCCESS;
}

/* For the Python hooks, which have saved a module with this name for its image. On failure the plan is NULL,
 * and the capture fails. */
DRIVER_API(tileverify_plan, const char *image, const char *entry, const TvPlan **plan) {
    TvModuleAnswer *module =
        (TvModuleAnswer *)request((TvMessageHeader){TV_ASK_MODULE, 0}, image, strlen(image)).bytes;
    *plan =
        module ? (const TvPlan *)request((TvMessageHeader){TV_ASK_PLAN, module->number}, entry, strlen(entry))
                     .bytes
               : NULL;
    if (!module)
        report_fault("%s was launched, but its TTIR was not saved", entry);
    free(module);
    return SUCCESS;
}
