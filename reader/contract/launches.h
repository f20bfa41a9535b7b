/* What the parts that read recorded launches share. */
#ifndef TV_READER_CONTRACT_LAUNCHES_H
#define TV_READER_CONTRACT_LAUNCHES_H

#include "reader/contract/binder.h"
#include "reader/npy.h"

typedef struct {
    TvScalar scalar;
    bool is_unsigned;
} TvElementType;

bool tv_bind_argument(const TvBinder *binder, const TvYaml *node, const TvParam *param, TvArgument *argument);

/* The smallest argument that the dump allows. */
TvArgument tv_least_argument(const TvParam *param);

bool tv_bind_scalar(const TvBinder *binder, const TvYaml *node, TvElementType type, TvNumber *number);
bool tv_bind_values(const TvBinder *binder, const TvYaml *node, TvElementType type, TvArgument *array);
bool tv_bind_cells(const TvBinder *binder, const TvYaml *node, TvElementType type, TvArgument *array);
void tv_give_zeros(TvArena *arena, TvArgument *array);

/* Loads the file that the node names, and converts its values. */
bool tv_bind_npy(const TvBinder *binder, const TvYaml *node, TvElementType type, TvNpy *file);

/* A file of another rank need only have as many elements. */
bool tv_check_npy_shape(const TvBinder *binder, const TvYaml *node, const TvNpy *file,
                        const TvArgument *array);

#endif
