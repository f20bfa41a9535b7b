/* The `compiler` key: what decides the order inside a Triton program. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "reader/contract/binder.h"
#include "reader/triton/triton.h"

static bool bind_count(const TvBinder *binder, const TvYaml *compiler, const char *key, int least,
                       int *count) {
    const TvYaml *node = tv_yaml_get(compiler, key);
    TvInt value = 0;
    if (node && !tv_bind_integer(binder, node, least, 64, &value))
        return false;
    *count = (int)value;
    return true;
}

/* What follows the minor number is ignored, as in `3.6.0+git1a2b`. */
static bool bind_version(const TvBinder *binder, const TvYaml *node, TvCompiler *compiler) {
    char *end = NULL;
    long major = strtol(node->text, &end, 10);
    long minor = end[0] == '.' && isdigit((unsigned char)end[1]) ? strtol(end + 1, NULL, 10) : -1;
    if (major < 1 || major > INT16_MAX || minor < 0 || minor > INT16_MAX)
        return tv_yaml_fail(&binder->file, node, "expected a version such as \"3.6.0\"");
    compiler->major = (int)major;
    compiler->minor = (int)minor;
    return true;
}

bool tv_bind_compiler(const TvBinder *binder) {
    const TvYaml *node = tv_yaml_get(binder->document, "compiler");
    const TvYaml *name = tv_yaml_get(node, "name"), *version = tv_yaml_get(node, "version");
    TvProblem *problem = binder->problem;
    TvCompiler *compiler = &problem->compiler;
    if (!node)
        return true;
    if (name && strcmp(name->text, "triton") != 0)
        return tv_yaml_fail(&binder->file, name, "expected `triton`, the one compiler that this key is for");
    if ((version && !bind_version(binder, version, compiler)) ||
        !bind_count(binder, node, "num_warps", 1, &compiler->num_warps) ||
        !bind_count(binder, node, "num_ctas", 1, &compiler->num_ctas) ||
        !bind_count(binder, node, "num_stages", 0, &compiler->num_stages))
        return false;
    if (problem->entry->triton)
        problem->entry = tv_order_triton(binder->arena, problem->entry, *compiler);
    return true;
}
