#include "reader/write/stated.h"

#include <string.h>

bool tv_is_stated(const TvOp *op, const TvField *field) {
    const TvAttribute *attribute = field->attribute;
    const TvAttributes *from = &op->attributes;
    switch (attribute->kind) {
    case TV_ATTRIBUTE_UNIT: return attribute->get(from);
    case TV_ATTRIBUTE_INBOUNDS: return from->inbounds;
    case TV_ATTRIBUTE_HINTS: return from->hints.count;
    case TV_ATTRIBUTE_CONST_ARGS: return from->const_args;
    case TV_ATTRIBUTE_IGNORED: return false;
    default: break;
    }
    if (tv_span_is(field->name, "scope"))
        return from->ordering != TV_WEAK;
    return !field->has_default || attribute->get(from) != field->default_value;
}

size_t tv_end_of_architecture(const TvHints *hints, size_t first) {
    size_t end = first + 1;
    while (hints->items[first].name && end < hints->count && hints->items[end].name &&
           !strcmp(hints->items[end].architecture, hints->items[first].architecture))
        end++;
    return end;
}
