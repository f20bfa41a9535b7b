/* NVIDIA's runtime works only with NVIDIA's driver, so under --no-gpu its functions are made to jump to ours.
 * It is usually linked statically, where no symbol can be overridden. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shims/preload/preload.h"

enum { PAGE_BYTES = 4096, FUNCTION_ALIGNMENT = 16 };

bool has_tile_kernels;

typedef struct {
    const char *file;
    size_t length;
    uintptr_t base;
} LoadedObject;

typedef void SectionVisitor(const LoadedObject *object, const Elf64_Shdr *sections, size_t index);

static const Elf64_Ehdr *header_of(const LoadedObject *object) {
    return (const Elf64_Ehdr *)object->file;
}

/* nvcc registers tile kernels through this section. */
static void find_tile_kernels(const LoadedObject *object, const Elf64_Shdr *sections, size_t index) {
    const char *names = object->file + sections[header_of(object)->e_shstrndx].sh_offset;
    has_tile_kernels |= strcmp(names + sections[index].sh_name, ".nvFatBinSegmentAlt") == 0;
}

static void redirect(uintptr_t address, size_t size, AnyFunction target) {
    unsigned char jump[] = {0x48, 0xB8, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xE0}, *code; /* movabs rax; jmp rax */
    const size_t lead = address % PAGE_BYTES;
    memcpy(jump + 2, &target, sizeof target);
    memcpy(&code, &address, sizeof code);
    if ((size < sizeof jump && address % FUNCTION_ALIGNMENT) || memcmp(code, jump, sizeof jump) == 0 ||
        mprotect(code - lead, lead + sizeof jump, PROT_READ | PROT_WRITE) != 0)
        return;
    memcpy(code, jump, sizeof jump);
    (void)mprotect(code - lead, lead + sizeof jump, PROT_READ | PROT_EXEC);
}

static void redirect_functions(const LoadedObject *object, const Elf64_Shdr *sections, size_t index) {
    const Elf64_Shdr *table = &sections[index];
    if ((table->sh_type != SHT_SYMTAB && table->sh_type != SHT_DYNSYM) ||
        header_of(object)->e_machine != EM_X86_64)
        return;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(object->file + table->sh_offset);
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++) {
        const Elf64_Sym *symbol = &symbols[i];
        const bool is_function = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF;
        AnyFunction ours =
            is_function ? replacement_for(object->file + sections[table->sh_link].sh_offset + symbol->st_name)
                        : NULL;
        if (ours)
            redirect(object->base + symbol->st_value, symbol->st_size, ours);
    }
}

/* The loader has accepted the file, but does not look at its sections. */
static void visit_sections(const LoadedObject *object, SectionVisitor *visit) {
    const Elf64_Ehdr *header = header_of(object);
    if (header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr) > object->length ||
        header->e_shstrndx >= header->e_shnum)
        return;
    for (size_t i = 0; i < header->e_shnum; i++)
        visit(object, (const Elf64_Shdr *)(object->file + header->e_shoff), i);
}

static int visit_object(struct dl_phdr_info *loaded, size_t size, void *visit) {
    (void)size;
    int file = open(*loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe", O_RDONLY | O_CLOEXEC);
    struct stat status;
    void *bytes = file >= 0 && fstat(file, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                      : MAP_FAILED;
    if (bytes != MAP_FAILED) {
        visit_sections(&(LoadedObject){bytes, (size_t)status.st_size, loaded->dlpi_addr},
                       *(SectionVisitor **)visit);
        munmap(bytes, (size_t)status.st_size);
    }
    if (file >= 0)
        close(file);
    return 0;
}

static bool is_wanted;

/* A library's `_init` calls this hook of the profiler's, and so before its constructors register its kernels.
 */
__attribute__((visibility("default"))) void note_library(void) __asm__("__gmon_start__");

void note_library(void) {
    Dl_info library;
    if (!is_wanted || !dladdr(__builtin_return_address(0), &library))
        return;
    const bool had_tile_kernels = has_tile_kernels;
    has_tile_kernels = false;
    visit_object(&(struct dl_phdr_info){.dlpi_name = library.dli_fname}, 0,
                 &(SectionVisitor *){find_tile_kernels});
    if (has_tile_kernels)
        dl_iterate_phdr(visit_object, &(SectionVisitor *){redirect_functions});
    has_tile_kernels |= had_tile_kernels;
}

void replace_runtime(void) {
    is_wanted = true;
    dl_iterate_phdr(visit_object, &(SectionVisitor *){find_tile_kernels});
    if (has_tile_kernels)
        dl_iterate_phdr(visit_object, &(SectionVisitor *){redirect_functions});
}
