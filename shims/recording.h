/* Telling `tileverify capture` what a program loads and launches. No failure here reaches the program. */
#ifndef TV_SHIMS_RECORDING_H
#define TV_SHIMS_RECORDING_H

#include <stdbool.h>

#include "shims/driver.h"

/* A function of the driver behind the recorder, or NULL. */
AnyFunction next_function(const char *name);

void note_module(Handle module, const void *image);
void note_module_file(Handle module, const char *path);
void note_function(Handle function, Handle module, const char *name);

/* The driver has several handles for one module or function. */
void note_alias(Handle alias, Handle original);

typedef struct {
    Handle function;
    unsigned grid[3];
    void **parameters, **extra;
    Handle stream;
    bool is_graph_node; /* so it has no stream yet */
} Launch;

/* Before the launch, since it may change the contents. */
void note_launch(const Launch *launch);

#endif
