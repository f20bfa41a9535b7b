#define _GNU_SOURCE
#include "reader/binary.h"

#include <ar.h>
#include <gelf.h>
#include <lz4.h>
#include <string.h>
#include <zstd.h>

#include "base/map.h"
#include "base/text.h"
#include "reader/fatbin.h"
#include "reader/foreign.h"
#include "reader/limits.h"

#define THIN_ARCHIVE "!<thin>\n"
#define DAMAGED "is cut off or damaged"

typedef struct {
    const uint8_t *bytes;
    size_t length;
} ByteRun;

typedef struct {
    TvArena *arena;
    TvError *error;
    TvBinary *binary;
    const char *place; /* the file, or the archive's member */
    TvMap modules_met, names_met;
    uint64_t work, tile_ir; /* in bytes */
} BinaryReader;

static bool starts_with(ByteRun span, const char *magic) {
    return span.length >= strlen(magic) && memcmp(span.bytes, magic, strlen(magic)) == 0;
}

static ByteRun after(ByteRun span, size_t count) {
    return (ByteRun){span.bytes + count, span.length - count};
}

static bool refuse(const BinaryReader *reader, const char *why) {
    return tv_fail(reader->error, "%s: %s", reader->place, why);
}

static bool spend(const BinaryReader *reader, uint64_t *spent, uint64_t more, uint64_t limit,
                  const char *what) {
    if (more > limit - *spent)
        return refuse(reader,
                      tv_format(reader->arena, "over the limit of %d MiB for %s", (int)(limit >> 20), what));
    *spent += more;
    return true;
}

static bool spend_work(BinaryReader *reader, uint64_t bytes) {
    return spend(reader, &reader->work, bytes, (uint64_t)TV_MAX_BINARY_MIB << 20,
                 "a binary's unpacked parts");
}

static bool is_new(TvMap *set, const void *key, size_t length) {
    void **place = tv_map_place(set, key, length);
    bool was_absent = !*place;
    *place = set;
    return was_absent;
}

typedef bool SectionReader(BinaryReader *reader, const char *name, const GElf_Shdr *header, ByteRun contents);

/* To libelf, a file whose section table is cut off has no sections. */
static bool read_sections(BinaryReader *reader, ByteRun file, SectionReader *read_section) {
    Elf *elf = starts_with(file, ELFMAG) ? elf_memory((char *)file.bytes, file.length) : NULL;
    size_t count = 0, names = 0;
    bool ok = (elf && elf_getshdrnum(elf, &count) == 0 && count > 0 && elf_getshdrstrndx(elf, &names) == 0) ||
              refuse(reader, "this ELF file " DAMAGED ", or has no section table");
    for (size_t i = 1; ok && i < count; i++) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(elf_getscn(elf, i), &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && header.sh_type != SHT_PROGBITS)
            continue;
        ok = name && header.sh_offset <= file.length && header.sh_size <= file.length - header.sh_offset
                 ? spend_work(reader, strlen(name)) &&
                       read_section(reader, name, &header,
                                    (ByteRun){file.bytes + header.sh_offset, header.sh_size})
                 : refuse(reader, "a section " DAMAGED);
    }
    elf_end(elf);
    return ok;
}

static bool unpack(BinaryReader *reader, TvArena *arena, const TvFatbinEntry *entry, ByteRun *code) {
    if (!(entry->flags & (TV_FATBIN_ZSTD | TV_FATBIN_LZ4)) && !entry->packed_bytes)
        return true;
    uint64_t own = 0, length = entry->unpacked_bytes;
    if (!spend(reader, &own, length, TV_MAX_DUMP_BYTES, "a fatbin's entry") || !spend_work(reader, length))
        return false;
    char *bytes = tv_allocate(arena, length + 1, 1);
    const char *packed = (const char *)code->bytes;
    bool is_whole =
        entry->packed_bytes <= code->length && entry->packed_bytes <= TV_MAX_DUMP_BYTES &&
        (entry->flags & TV_FATBIN_ZSTD
             ? ZSTD_decompress(bytes, length, packed, entry->packed_bytes) == length
             : entry->flags & TV_FATBIN_LZ4 &&
                   LZ4_decompress_safe(packed, bytes, (int)entry->packed_bytes, (int)length) == (int)length);
    *code = (ByteRun){(const uint8_t *)bytes, length};
    return is_whole ||
           refuse(reader, "a packed entry of a fatbin cannot be read; nvcc's `--no-compress` packs none");
}

static bool take_module(BinaryReader *reader, const TvFatbinEntry *entry, ByteRun code) {
    if (!unpack(reader, reader->arena, entry, &code) ||
        !spend(reader, &reader->tile_ir, code.length, TV_MAX_DUMP_BYTES, "a binary's Tile IR"))
        return false;
    const char *origin =
        tv_format(reader->arena, "%s, module %zu", reader->place, reader->binary->modules.count + 1);
    if (is_new(&reader->modules_met, code.bytes, code.length))
        TV_PUSH(reader->arena, reader->binary->modules, (TvEmbeddedModule){origin, code.bytes, code.length});
    return true;
}

static bool take_kernel_name(BinaryReader *reader, const char *section, const GElf_Shdr *header,
                             ByteRun contents) {
    static const char prefix[] = ".text.";
    (void)header, (void)contents;
    if (strncmp(section, prefix, strlen(prefix)) == 0 && is_new(&reader->names_met, section, strlen(section)))
        TV_PUSH(reader->arena, reader->binary->assembled,
                tv_format(reader->arena, "%s", section + strlen(prefix)));
    return true;
}

static bool take_cubin(BinaryReader *reader, const TvFatbinEntry *entry, ByteRun code) {
    TvArena *scratch = tv_arena_new();
    bool ok = unpack(reader, scratch, entry, &code) &&
              (!memmem(code.bytes, code.length, TV_TILE_CUBIN_MARK, strlen(TV_TILE_CUBIN_MARK)) ||
               read_sections(reader, code, take_kernel_name));
    tv_arena_free(scratch);
    return ok;
}

/* Each moves past what it takes, and fails where the bytes are no such thing. */
static bool next_fatbin(ByteRun *rest, ByteRun *entries) {
    TvFatbinHeader header;
    if (rest->length < sizeof header || !starts_with(*rest, TV_FATBIN_MAGIC))
        return false;
    memcpy(&header, rest->bytes, sizeof header);
    if (header.version != 1 || header.header_bytes != sizeof header ||
        header.bytes > rest->length - sizeof header)
        return false;
    *entries = (ByteRun){rest->bytes + sizeof header, header.bytes};
    *rest = after(*rest, sizeof header + header.bytes);
    return true;
}

static bool next_entry(ByteRun *rest, TvFatbinEntry *entry, ByteRun *code) {
    if (rest->length < sizeof *entry)
        return false;
    memcpy(entry, rest->bytes, sizeof *entry);
    if (entry->header_bytes < sizeof *entry || entry->header_bytes > rest->length ||
        entry->bytes > rest->length - entry->header_bytes)
        return false;
    *code = (ByteRun){rest->bytes + entry->header_bytes, entry->bytes};
    *rest = after(*rest, entry->header_bytes + entry->bytes);
    return true;
}

static uint64_t target_of(const TvFatbinEntry *entry) {
    return (uint64_t)entry->architecture << 32 | (entry->flags & TV_FATBIN_VARIANT);
}

/* A cubin was assembled from the fatbin's Tile IR for its architecture, so it matters only where there is
 * none. That for another may be other code, by `__CUDA_ARCH__`. */
static bool read_fatbin(BinaryReader *reader, ByteRun entries) {
    TvMap with_tile_ir = {.arena = reader->arena};
    TvFatbinEntry entry;
    ByteRun code;
    for (ByteRun rest = entries; rest.length > 0;) {
        if (!next_entry(&rest, &entry, &code))
            return refuse(reader, "an entry of a fatbin " DAMAGED);
        if (entry.kind != TV_FATBIN_TILE_IR)
            continue;
        (void)is_new(&with_tile_ir, &(uint64_t){target_of(&entry)}, sizeof(uint64_t));
        if (!take_module(reader, &entry, code))
            return false;
    }
    while (next_entry(&entries, &entry, &code))
        if (entry.kind == TV_FATBIN_CUBIN &&
            !tv_map_get(&with_tile_ir, &(uint64_t){target_of(&entry)}, sizeof(uint64_t)) &&
            !take_cubin(reader, &entry, code))
            return false;
    return true;
}

/* The linker puts zeros between them. */
static bool read_fatbins(BinaryReader *reader, ByteRun rest) {
    for (ByteRun entries; rest.length > 0;)
        if (!*rest.bytes)
            rest = after(rest, 1);
        else if (!next_fatbin(&rest, &entries))
            return refuse(reader, "a fatbin " DAMAGED);
        else if (!read_fatbin(reader, entries))
            return false;
    return true;
}

/* Where a program keeps a fatbin as an array, as from bin2c. */
static bool search_data(BinaryReader *reader, ByteRun rest) {
    for (const uint8_t *found;
         (found = memmem(rest.bytes, rest.length, TV_FATBIN_MAGIC, strlen(TV_FATBIN_MAGIC)));) {
        ByteRun entries;
        rest = after(rest, (size_t)(found - rest.bytes));
        if (!next_fatbin(&rest, &entries))
            rest = after(rest, 1);
        else if (!read_fatbin(reader, entries))
            return false;
    }
    return true;
}

static bool read_host_section(BinaryReader *reader, const char *name, const GElf_Shdr *header,
                              ByteRun contents) {
    if (!spend_work(reader, contents.length))
        return false;
    if (strcmp(name, ".nv_fatbin") == 0 || strcmp(name, "__nv_relfatbin") == 0)
        return read_fatbins(reader, contents);
    if (starts_with((ByteRun){(const uint8_t *)name, strlen(name)}, ".gnu.lto_.asm"))
        return refuse(reader, "-flto hides the fatbins of this object; give the linked program or library");
    return !(header->sh_flags & SHF_ALLOC) || search_data(reader, contents);
}

static bool read_object(BinaryReader *reader, ByteRun file) {
    if (starts_with(file, TV_FATBIN_MAGIC))
        return read_fatbins(reader, file);
    if (tv_is_cubin(file.bytes, file.length))
        return take_cubin(reader, &(TvFatbinEntry){0}, file);
    return starts_with(file, ELFMAG) ? read_sections(reader, file, read_host_section)
                                     : refuse(reader, "this member is neither an ELF object nor a fatbin");
}

/* libelf takes a member that it cannot read for the archive's end. */
static bool read_members(BinaryReader *reader, ByteRun file, Elf *archive) {
    const char *path = reader->place;
    bool ok = true;
    for (size_t at = SARMAG; ok && at < file.length;) {
        Elf *member = elf_rand(archive, at) == at ? elf_begin(-1, ELF_C_READ_MMAP, archive) : NULL;
        const Elf_Arhdr *header = member ? elf_getarhdr(member) : NULL;
        at += sizeof(struct ar_hdr);
        if (!header || at > file.length || (uint64_t)header->ar_size > file.length - at) {
            ok = refuse(reader, "this archive " DAMAGED);
        } else {
            ByteRun contents = {file.bytes + at, (size_t)header->ar_size};
            reader->place = tv_format(reader->arena, "%s(%.200s)", path, header->ar_name);
            bool is_table = !strcmp(header->ar_name, "/") || !strcmp(header->ar_name, "//") ||
                            !strcmp(header->ar_name, "/SYM64/");
            ok = is_table || read_object(reader, contents);
            reader->place = path;
            at += contents.length + contents.length % 2;
        }
        elf_end(member);
    }
    return ok;
}

/* Only the index shows that whole members are missing from the end. */
static bool read_archive(BinaryReader *reader, ByteRun file) {
    Elf *archive = elf_memory((char *)file.bytes, file.length);
    bool ok = archive ? read_members(reader, file, archive) : refuse(reader, "this archive " DAMAGED);
    size_t count = 0;
    const Elf_Arsym *index = ok ? elf_getarsym(archive, &count) : NULL;
    for (size_t i = 0; ok && index && i < count; i++)
        ok = index[i].as_off < file.length || refuse(reader, "this archive " DAMAGED);
    elf_end(archive);
    return ok;
}

bool tv_is_binary(const void *bytes, size_t length) {
    ByteRun file = {bytes, length};
    return starts_with(file, TV_FATBIN_MAGIC) || starts_with(file, ARMAG) ||
           starts_with(file, THIN_ARCHIVE) || (starts_with(file, ELFMAG) && !tv_is_cubin(bytes, length));
}

bool tv_open_binary(TvArena *arena, const char *path, const void *bytes, size_t length, TvBinary *binary,
                    TvError *error) {
    BinaryReader reader = {arena, error, binary, path, .modules_met.arena = arena, .names_met.arena = arena};
    ByteRun file = {bytes, length};
    *binary = (TvBinary){0};
    elf_version(EV_CURRENT);
    if (starts_with(file, THIN_ARCHIVE))
        return refuse(&reader,
                      "this is a thin archive, which holds only its objects' names; give the objects");
    return starts_with(file, ARMAG) ? read_archive(&reader, file) : read_object(&reader, file);
}
