#include "reader/foreign.h"

#include <string.h>

#include "base/arena.h"
#include "reader/bytecode/format.h"

#define USE_THE_INPUT "; give the Tile IR that it was assembled from"
#define PYTHON_SOURCE "Python source, not a dump; run it under `tileverify capture -o DIR --` to get one"
#define UNPACK_IT "; unpack it first"

bool tv_is_cubin(const void *bytes, size_t length) {
    enum { MACHINE_OFFSET = 18, MACHINE_CUDA = 190 };
    return length > MACHINE_OFFSET && !memcmp(bytes, "\177ELF", 4) &&
           ((const uint8_t *)bytes)[MACHINE_OFFSET] == MACHINE_CUDA;
}

bool tv_is_lfs_pointer(const void *bytes, size_t length) {
    static const char START[] = "version https://git-lfs.";
    return length >= sizeof START && !memcmp(bytes, START, sizeof START - 1);
}

const char *tv_name_foreign_bytes(const void *bytes, size_t length) {
    static const struct {
        const char *magic, *name;
    } FORMATS[] = {
        {"BC\xC0\xDE", "LLVM bitcode, not Tile IR bytecode"},
        {"ML\xEFR", "MLIR's own bytecode, not Tile IR bytecode"},
        {"\x1F\x8B", "a gzip file" UNPACK_IT},
        {"\x28\xB5\x2F\xFD", "a Zstandard file" UNPACK_IT},
        {"\3757zXZ", "an xz file" UNPACK_IT},
        {"PK\3\4", "a zip archive" UNPACK_IT},
        {"\x93NUMPY", "a NumPy array, not Tile IR"},
        {"\xFF\xFE\x7F", "bytecode that a PowerShell redirect has ruined; copy it as a file"},
        {"\xEF\xBB\xBF\x7FTileIR", "bytecode that was ruined by being saved as text; copy it as a file"},
    };
    if (length == 0)
        return "an empty file, not a dump";
    if (length < sizeof TV_BYTECODE_MAGIC && !memcmp(bytes, TV_BYTECODE_MAGIC, length))
        return "bytecode that is cut off in its header";
    if (tv_is_cubin(bytes, length))
        return "a cubin, not Tile IR" USE_THE_INPUT ", which nvcc writes with `--tilebc`";
    for (size_t i = 0; i < TV_COUNT_OF(FORMATS); i++)
        if (length >= strlen(FORMATS[i].magic) && !memcmp(bytes, FORMATS[i].magic, strlen(FORMATS[i].magic)))
            return FORMATS[i].name;
    return NULL;
}

const char *tv_name_foreign_text(const char *text) {
    static const struct {
        const char *sign, *second_sign, *name;
    } FORMATS[] = {
        {"git-lfs.github.com/spec", "oid ", TV_LFS_POINTER},
        {".version ", ".target ", "PTX, not Tile IR" USE_THE_INPUT},
        {": Tile[", "",
         "cuTile Python's own IR (.cutileir), not Tile IR; set CUDA_TILE_DUMP_BYTECODE to get a dump"},
        {"tt.func", "\"ttg.num-warps\"", "Triton's IR after layouts were chosen; give the `ttir` stage"},
        {"\n@triton.jit", "", PYTHON_SOURCE},
        {"=== CUTILE DUMP: ", "", "a log of cuTile Rust without its `ir` stage; set CUTILE_DUMP=ir"},
        {"@ct.kernel", "", PYTHON_SOURCE},
        {"import cuda.tile", "", PYTHON_SOURCE},
        {"#[cutile::", "", "Rust source, not a dump; set CUTILE_DUMP=ir and run it to get one"},
        {"__tile_global__", "", "C++ source, not a dump; compile it with `nvcc --enable-tile --tilebc`"},
        {"\"tileverify-trace\"", "", "a trace, not a dump; give it to `tileverify replay`"},
        {"stages:", "dump:", "a pipeline, not a dump; give it to `tileverify pipeline`"},
        {"params:", "grid:", "a contract, not a dump; name it with --contract"},
    };
    if (strstr(text, "entry @") || strstr(text, "cuda_tile.entry") || strstr(text, "cuda_tile.module"))
        return NULL;
    for (size_t i = 0; i < TV_COUNT_OF(FORMATS); i++)
        if (strstr(text, FORMATS[i].sign) && strstr(text, FORMATS[i].second_sign))
            return FORMATS[i].name;
    return NULL;
}
