/* Modules, functions and regions as text. */
#include <inttypes.h>

#include "reader/builder.h"
#include "reader/write/printer.h"

typedef struct {
    TvText text;
    bool with_locations;
    int depth;
} ModulePrinter;

static void start_line(ModulePrinter *printer) {
    tv_appendf(&printer->text, "%*s", 2 * printer->depth, "");
}

static void print_place(TvText *text, const TvLocation *location) {
    tv_append(text, location->caller ? "callsite(" : "");
    tv_print_string(text, location->file);
    tv_appendf(text, ":%d:%d", location->line, location->column);
    if (!location->caller)
        return;
    tv_append(text, " at ");
    print_place(text, location->caller);
    tv_append(text, ")");
}

static bool shows_location(const ModulePrinter *printer, const TvLocation *location) {
    return printer->with_locations && location->file;
}

static void end_line(ModulePrinter *printer, const TvLocation *location) {
    if (shows_location(printer, location)) {
        tv_append(&printer->text, " loc(");
        print_place(&printer->text, location);
        tv_append(&printer->text, ")");
    }
    tv_append(&printer->text, "\n");
}

/* NVIDIA's printer leaves these out, and a reader puts them back. */
static bool is_implicit(const ModulePrinter *printer, const TvOp *op) {
    const TvOp *owner = tv_enclosing_op(op);
    bool ends_branch = op->code == TV_OP_YIELD;
    bool ends_iteration = op->code == TV_OP_CONTINUE && owner->code != TV_OP_IF;
    return (ends_branch || ends_iteration) && !op->operands.count && !shows_location(printer, &op->source);
}

static void print_statement(ModulePrinter *printer, const TvOp *op);

static void print_region(ModulePrinter *printer, const TvRegion *region) {
    tv_append(&printer->text, " {\n");
    printer->depth++;
    TV_EACH (op, region->ops)
        if (!is_implicit(printer, *op))
            print_statement(printer, *op);
    printer->depth--;
    start_line(printer);
    tv_append(&printer->text, "}");
}

static void print_statement(ModulePrinter *printer, const TvOp *op) {
    start_line(printer);
    tv_print_op(&printer->text, op);
    if (op->code == TV_OP_REDUCE || op->code == TV_OP_SCAN) {
        tv_append(&printer->text, "\n");
        start_line(printer);
        tv_print_arguments(&printer->text, op->regions.items[0]);
    }
    if (op->regions.count)
        print_region(printer, op->regions.items[0]);
    if (op->code == TV_OP_IF) {
        tv_append(&printer->text, " else");
        print_region(printer, op->regions.items[1]);
    }
    end_line(printer, &op->source);
}

static void print_function(ModulePrinter *printer, const TvFunction *function) {
    TvText *text = &printer->text;
    const TvOp *last = tv_terminator(function->body);
    start_line(printer);
    tv_append(text, function->is_entry ? "entry @" : "testing$func @");
    tv_print_symbol(text, function->name);
    tv_print_arguments(text, function->body);
    if (last->operands.count) {
        tv_append(text, " -> (");
        tv_print_types_of(text, last->operands);
        tv_append(text, ")");
    }
    if (function->hints.count) {
        tv_append(text, " optimization_hints=");
        tv_print_hints(text, &function->hints);
    }
    print_region(printer, function->body);
    end_line(printer, &function->source);
}

static void print_global(ModulePrinter *printer, const TvGlobal *global) {
    TvText *text = &printer->text;
    start_line(printer);
    tv_appendf(text, "global %s%s@", global->is_private ? "private " : "",
               global->is_constant ? "constant " : "");
    tv_print_symbol(text, global->name);
    if (global->alignment)
        tv_appendf(text, " alignment = %" PRId64, global->alignment);
    tv_append(text, " ");
    tv_print_constant(text, global->type, global->initial);
    tv_append(text, " : ");
    tv_print_type(text, global->type);
    tv_append(text, "\n");
}

const char *tv_print_module(TvArena *arena, const TvModule *module, bool with_locations, TvError *error) {
    TV_EACH (each, module->functions)
        if (tv_has_lost_body(*each)) {
            tv_fail(error, "%s", (*each)->unreadable);
            return NULL;
        }
    ModulePrinter printer = {.text.arena = arena, .with_locations = with_locations, .depth = 1};
    size_t global = 0;
    size_t function = 0;
    for (size_t part = 0; !part || global < module->globals.count || function < module->functions.count;
         part++) {
        tv_append(&printer.text, part ? "\n// -----\n\ncuda_tile.module @" : "cuda_tile.module @");
        tv_print_symbol(&printer.text, module->name ? module->name : "kernels");
        if (module->dialect == TV_DIALECT_RUST_TEXT)
            tv_append(&printer.text, " attributes {producer = \"" TV_RUST_TEXT_PRODUCER "\"}");
        tv_append(&printer.text, " {\n");
        while (global < module->globals.count && module->globals.items[global]->part == part)
            print_global(&printer, module->globals.items[global++]);
        while (function < module->functions.count && module->functions.items[function]->part == part)
            print_function(&printer, module->functions.items[function++]);
        tv_append(&printer.text, "}\n");
    }
    return tv_text_string(&printer.text);
}
