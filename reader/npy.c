#include "reader/npy.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "model/argument.h"
#include "model/real.h"
#include "reader/foreign.h"

enum { MAX_HEADER_BYTES = 1 << 16 };

typedef struct {
    size_t element_bytes;
    bool is_big_endian, is_column_major;
} NpyLayout;

static const char *skip_spaces(const char *text) {
    return text + strspn(text, " \t\n");
}

/* The header is a Python dictionary. Gives what follows `'key':`, or "". */
static const char *find_value(const char *header, const char *key) {
    const char *found = strstr(header, key);
    if (!found || !found[strlen(key)])
        return "";
    found = skip_spaces(found + strlen(key) + 1);
    return *found == ':' ? skip_spaces(found + 1) : "";
}

static bool read_type(const char *text, TvNpy *array, NpyLayout *layout) {
    static const struct {
        const char *code;
        TvScalar scalar;
    } types[] = {{"b1", TV_I1},  {"i1", TV_I8},  {"i2", TV_I16}, {"i4", TV_I32},
                 {"i8", TV_I64}, {"u1", TV_I8},  {"u2", TV_I16}, {"u4", TV_I32},
                 {"u8", TV_I64}, {"f2", TV_F16}, {"f4", TV_F32}, {"f8", TV_F64}};
    if (strlen(text) < 5 || !strchr("'\"", text[0]) || !strchr("<>|=", text[1]) || text[4] != text[0])
        return false;
    layout->is_big_endian = text[1] == '>';
    array->is_unsigned = text[2] == 'u';
    for (size_t i = 0; i < TV_COUNT_OF(types); i++) {
        if (strncmp(text + 2, types[i].code, 2) == 0) {
            array->scalar = types[i].scalar;
            layout->element_bytes = (size_t)(text[3] - '0');
            return true;
        }
    }
    return false;
}

static bool read_shape(const char *text, TvNpy *array) {
    if (*text != '(')
        return false;
    for (text = skip_spaces(text + 1); *text != ')'; text = skip_spaces(text + (*text == ','))) {
        char *end = NULL;
        if (!isdigit((unsigned char)*text) || array->rank == TV_MAX_RANK)
            return false;
        array->shape[array->rank++] = strtoll(text, &end, 10);
        text = skip_spaces(end);
    }
    return true;
}

static uint64_t read_bits(const unsigned char *bytes, size_t count, bool is_big_endian) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits = bits << 8 | bytes[is_big_endian ? i : count - 1 - i];
    return bits;
}

static void read_values(const unsigned char *data, NpyLayout layout, TvArgument *geometry, TvNpy *array) {
    int64_t stride = 1;
    for (int axis = 0; axis < array->rank && array->count > 0; stride *= array->shape[axis++])
        geometry->stride[axis] = stride;
    for (size_t i = 0; i < array->count; i++) {
        size_t at = layout.is_column_major ? (size_t)tv_element_offset(geometry, (int64_t)i) : i;
        uint64_t bits =
            read_bits(data + at * layout.element_bytes, layout.element_bytes, layout.is_big_endian);
        if (tv_scalar_is_integer(array->scalar))
            array->values[i].integer =
                (int64_t)tv_integer_value((int64_t)bits, array->scalar, array->is_unsigned);
        else
            array->values[i].real = tv_decode_real(array->scalar, bits);
    }
}

bool tv_read_npy(TvArena *arena, const char *path, const void *bytes, size_t length, TvNpy *array,
                 TvError *error) {
    const unsigned char *file = bytes;
    if (tv_is_lfs_pointer(bytes, length))
        return tv_fail(error, "%s: this is " TV_LFS_POINTER, path);
    if (length < 12 || memcmp(file, "\x93NUMPY", 6) != 0)
        return tv_fail(error, "%s: this is not a .npy file; write one with numpy.save", path);
    if (file[6] < 1 || file[6] > 3)
        return tv_fail(error, "%s: .npy version %d is not known", path, file[6]);
    size_t start = file[6] == 1 ? 10 : 12;
    size_t header_length = read_bits(file + 8, start - 8, false);
    if (header_length > length - start || header_length > MAX_HEADER_BYTES)
        return tv_fail(error, "%s: the header is cut off or too long", path);
    const char *header = tv_copy_text(arena, (const char *)file + start, header_length);
    NpyLayout layout = {.is_column_major = *find_value(header, "fortran_order") == 'T'};
    *array = (TvNpy){0};
    if (!read_type(find_value(header, "descr"), array, &layout))
        return tv_fail(error, "%s: the elements must be truths, integers, or floats of 16, 32 or 64 bits",
                       path);
    if (!read_shape(find_value(header, "shape"), array))
        return tv_fail(error, "%s: the header has no shape of at most %d axes", path, TV_MAX_RANK);

    TvArgument geometry = {.given = true, .rank = array->rank};
    memcpy(geometry.shape, array->shape, sizeof array->shape);
    if (tv_element_count(&geometry) > TV_MAX_NPY_ELEMENTS)
        return tv_fail(error, "%s: the array is over the limit of %d elements", path, TV_MAX_NPY_ELEMENTS);
    array->count = (size_t)tv_element_count(&geometry);
    size_t available = length - start - header_length;
    if (available != array->count * layout.element_bytes)
        return tv_fail(error, "%s: the header promises %zu bytes of data, but there are %zu", path,
                       array->count * layout.element_bytes, available);
    array->values = TV_NEW_ARRAY(arena, TvNumber, array->count);
    read_values(file + start + header_length, layout, &geometry, array);
    return true;
}

bool tv_load_npy(TvArena *arena, const char *path, TvNpy *array, TvError *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return tv_fail(error, "%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return tv_fail(error, "%s: this is not a regular file", path);
    if (status.st_size > (off_t)TV_MAX_NPY_ELEMENTS * 8 + MAX_HEADER_BYTES)
        return tv_fail(error, "%s: the array is over the limit of %d elements", path, TV_MAX_NPY_ELEMENTS);
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return tv_fail(error, "%s: %s", path, strerror(errno));
    TvArena *scratch = tv_arena_new();
    void *bytes = tv_allocate(scratch, (size_t)status.st_size, 1);
    size_t length = fread(bytes, 1, (size_t)status.st_size, stream);
    (void)fclose(stream);
    bool is_read = tv_read_npy(arena, path, bytes, length, array, error);
    tv_arena_free(scratch);
    return is_read;
}
