/* SARIF 2.1.0. */
#include <string.h>

#include "base/digest.h"
#include "base/version.h"
#include "report/escape.h"
#include "report/findings.h"
#include "report/formats.h"

static const struct {
    const char *id, *level, *description, *meaning, *help;
} rules[] = {
    {"between-blocks", "error", "Data race between two tile blocks",
     "Two blocks of one launch touch the same element, at least one writes it, and nothing orders them. The "
     "result depends on which runs first.",
     "Give each block its own elements, use atomics, or state in the contract which launches are meant."},
    {"within-block", "error", "Data race between two operations or iterations of one tile block",
     "One block touches an element twice, at least once to write it, with no token or barrier between the "
     "two. The compiler may reorder them, or give them to different warps.",
     "Program order orders nothing in Tile IR: pass the first access's token to the second. In Triton, put "
     "tl.debug_barrier() between them."},
    {"within-op", "error", "Data race between two lanes of one store",
     "Two lanes of one store have the same address, so either value may be left there.",
     "Mask the duplicate lanes, use an atomic, or require distinct indices in the contract."},
    {"between-launches", "error", "Data race between two launches that run at once",
     "Two launches on different streams, or a dependent launch and the one before it, touch the same element "
     "with nothing to order them, and at least one writes it.",
     "Order the launches with an event, move the access after gdc_wait, or give each launch its own buffer."},
    {"out-of-bounds", "error", "An access outside its array",
     "In a launch that the contract allows, a load or store leaves the elements of its array. It may read "
     "garbage, damage a neighbour or fault.",
     "Mask the access, widen the index that wraps, or state in the contract which sizes are meant."},
    {"broken-assumption", "error", "A promise to the compiler does not hold",
     "In a launch that the contract allows, an assume, an inbounds or a no-wrap flag is false, a view index "
     "is one that the assembler does not mask, or a zero divisor reaches an address.",
     "Remove the assume, inbounds or no-wrap flag, keep the index in range, or state in the contract which "
     "launches are meant."},
    {"undefined-value", "error", "An undefined lane reaches a stored value, an address or a branch",
     "A lane that was masked off with no padding value, or read from memory that nothing wrote, may hold "
     "anything, and the kernel's result depends on it.",
     "Give the load a padding value, or mask the lane before it is used."},
    {"unwritten", "error", "Part of an output is never written",
     "An array starts empty, and the launch leaves some of its elements as they were, so its reader gets "
     "garbage.",
     "Make the grid cover the array, or allocate the array filled."},
    {"launch-limit", "error", "The driver refuses the grid",
     "At sizes that the contract allows, the grid has more blocks on an axis than CUDA can launch.",
     "Put the large extent on the first axis, which alone may exceed 65,535, or bound the size in the "
     "contract."},
    {"broken-ensures", "error", "A launch ends with a clause of the contract's ensures false",
     "The next launch, or the next stage of a pipeline, may rely on that clause.",
     "Mend the kernel, or state under requires what the clause rests on."},
    {"unknown", "error", "Neither proved race-free nor shown to race",
     "No fault was found, but the kernel could not be proved either, or only under a condition that nobody "
     "has confirmed. That does not pass.",
     "The message names the cause and what to try."},
    {"error", "error", "The dump or its contract is not usable",
     "The kernel was not judged, since its dump or its contract could not be read, or they do not fit "
     "together.",
     "The message names the place and what was expected."},
    {"gpu", "error", "The result on the GPU was not confirmed",
     "The kernel passed, but on the GPU it faulted, gave another result than the interpreter, or could not "
     "be run and compared.",
     "The message names the element, or what is missing."},
    {"warning", "warning", "Something to look at, such as an excuse that is unused or has no count",
     "The verdict stands, but may say less than it seems to: an access never runs, no launch has two blocks, "
     "or an excuse could hide a new finding.",
     "Warnings do not fail the run."},
};

static json_t *new_message(const char *text) {
    return json_pack("{s:o}", "text", tv_json_new_text(text));
}

static json_t *new_location(TvArena *arena, const TvPointer *pointer, const char *root) {
    const char *path = tv_path_from(root, pointer->file);
    json_t *location = json_object(), *physical = tv_json_add_object(location, "physicalLocation");
    tv_json_set_text(
        tv_json_add_object(physical, "artifactLocation"), "uri",
        tv_format(arena, "%s%s", *path == '/' ? "file://" : "", tv_escape(arena, TV_FOR_URI, path)));
    if (pointer->line > 0) {
        json_t *region = tv_json_add_object(physical, "region");
        tv_json_set_integer(region, "startLine", pointer->line);
        if (pointer->column > 0)
            tv_json_set_integer(region, "startColumn", pointer->column);
    }
    if (pointer->label)
        tv_json_set(location, "message", new_message(pointer->label));
    return location;
}

static void add_result(TvArena *arena, json_t *results, const TvAlert *finding, const char *root) {
    json_t *result = tv_json_push_object(results);
    tv_json_set_text(result, "ruleId", finding->rule);
    tv_json_set_text(result, "level", finding->fails ? "error" : finding->excuse ? "note" : "warning");
    tv_json_set(result, "message", new_message(finding->message));
    tv_json_push(tv_json_add_array(result, "locations"), new_location(arena, &finding->at, root));
    if (finding->other.file)
        tv_json_push(tv_json_add_array(result, "relatedLocations"),
                     new_location(arena, &finding->other, root));
    if (finding->key) {
        TvDigest digest = tv_digest(finding->key, strlen(finding->key));
        tv_json_set_text(tv_json_add_object(result, "partialFingerprints"), "tileverify/v1", digest.hex);
    }
    if (finding->excuse)
        tv_json_set(result, "suppressions",
                    json_pack("[{s:s, s:s}]", "kind", "external", "justification", finding->excuse));
}

static json_t *new_tool(void) {
    json_t *described = json_array();
    for (size_t i = 0; i < TV_COUNT_OF(rules); i++)
        tv_json_push(described,
                     json_pack("{s:s, s:o, s:o, s:o, s:{s:s}}", "id", rules[i].id, "shortDescription",
                               new_message(rules[i].description), "fullDescription",
                               new_message(rules[i].meaning), "help", new_message(rules[i].help),
                               "defaultConfiguration", "level", rules[i].level));
    return json_pack("{s:{s:s, s:s, s:o}}", "driver", "name", "tileverify", "version", TV_VERSION, "rules",
                     described);
}

const char *tv_sarif_report(TvArena *arena, const json_t *records, const char *root, bool omits_excused) {
    json_t *results = json_array();
    TV_EACH_JSON (record, records) {
        TvAlerts findings = tv_findings(arena, record);
        TV_EACH (finding, findings)
            if (!omits_excused || !finding->excuse)
                add_result(arena, results, finding, root);
    }
    json_t *log =
        json_pack("{s:s, s:s, s:[{s:o, s:o}]}", "$schema", "https://json.schemastore.org/sarif-2.1.0.json",
                  "version", "2.1.0", "runs", "tool", new_tool(), "results", results);
    const char *text = tv_json_readable(arena, log);
    json_decref(log);
    return text;
}
