#include "model/producer.h"

#include <string.h>

#include "base/path.h"

bool tv_is_cpp(const TvFunction *entry) {
    const char *extension = entry->source.file ? tv_extension(entry->source.file) : "";
    return strncmp(entry->name, "_Z", 2) == 0 || strcmp(extension, ".cu") == 0 ||
           strcmp(extension, ".cuh") == 0;
}
