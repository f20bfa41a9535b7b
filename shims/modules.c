#define _GNU_SOURCE
#include "shims/modules.h"

#include <dlfcn.h>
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
    bool is_fatbin;               /* in which only some kernels may be Tile IR */
    const char *unexamined;       /* such a one, or NULL */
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

/* The CUDA runtime passes a wrapper that points to the fatbin. NULL for other images. */
static const char *fatbin_in(const char *image) {
    if (strncmp(image, "\xB1\x43\x62\x46", 4) == 0)
        memcpy(&image, image + 8, sizeof image);
    return image && strncmp(image, "\x50\xED\x55\xBA", 4) == 0 ? image : NULL;
}

static TvModuleAnswer *ask_about(const void *image, size_t length) {
    return (TvModuleAnswer *)request((TvMessageHeader){TV_ASK_MODULE, 0}, image, length).bytes;
}

static void examine_fatbin(Known *known, const char *fatbin) {
    struct {
        uint32_t magic;
        uint16_t version, header_bytes;
        uint64_t bytes;
    } header;
    memcpy(&header, fatbin, sizeof header);
    known->module = ask_about(fatbin, header.header_bytes + header.bytes);
    known->is_tile_ir = known->module != NULL;
    known->unexamined = NULL;
}

/* A fatbin inside a library may be huge, and it stays there. It is left until one of its kernels is launched
 * as Tile IR is. */
static void note_image(Handle module, const void *image, size_t length, bool is_triton) {
    const char *fatbin = fatbin_in(image);
    Known known = {.is_triton = is_triton, .is_fatbin = fatbin != NULL};
    if (fatbin && !is_posing() && dladdr(fatbin, &(Dl_info){0})) {
        known.unexamined = fatbin;
    } else if (fatbin) {
        examine_fatbin(&known, fatbin);
    } else if (length > 0) {
        known.module = ask_about(image, length);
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
    known.name = (known.is_tile_ir || known.is_triton || known.unexamined) && name ? strdup(name) : NULL;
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
    if (known.unexamined && !has_threads) {
        examine_fatbin(&known, known.unexamined);
        remember(function, known);
    }
    if (!known.is_tile_ir || known.plan || (known.is_fatbin && has_threads))
        return known.plan;
    if (!known.module) {
        report_fault("%s was launched, but it was compiled before the capture, so its Tile IR was not seen; "
                     "have its cubin built by the command",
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

/* For the replacement of the CUDA runtime. */
DRIVER_API(tileverify_report, const char *fault) {
    report_fault("%s", fault);
    return SUCCESS;
}

DRIVER_API(tileverify_announce, bool is_launching) {
    is_announced = is_launching;
    return SUCCESS;
}

/* For the Python hooks, which have saved a module with this name for its image. On failure the plan is NULL,
 * and the capture fails. */
DRIVER_API(tileverify_plan, const char *image, const char *entry, const TvPlan **plan) {
    TvModuleAnswer *module = ask_about(image, strlen(image));
    *plan =
        module ? (const TvPlan *)request((TvMessageHeader){TV_ASK_PLAN, module->number}, entry, strlen(entry))
                     .bytes
               : NULL;
    if (!module)
        report_fault("%s was launched, but its TTIR was not saved", entry);
    free(module);
    return SUCCESS;
}
