/* The part of the CUDA driver's interface that the recorder and the stub share. */
#ifndef TV_SHIMS_DRIVER_H
#define TV_SHIMS_DRIVER_H

#include <stddef.h>
#include <stdint.h>

typedef uint64_t Address;
typedef void *Handle;
typedef void (*AnyFunction)(void);

enum {
    SUCCESS,
    INVALID_VALUE,
    OUT_OF_MEMORY,
    NO_DEVICE = 100,
    NOT_FOUND = 500,
    NOT_READY = 600,
    NOT_SUPPORTED = 801
};

/* The libraries export nothing else. */
#define DRIVER_API(name, ...)                                                                                \
    __attribute__((visibility("default"))) int name(__VA_ARGS__);                                            \
    int name(__VA_ARGS__)

typedef struct {
    unsigned char from_port, to_port, type, reserved[5];
} EdgeData;

#endif
