#include "runner/gpu/assembler.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "runner/scratch.h"

extern char **environ;

typedef TV_LIST(const char *) Words;

typedef struct {
    TvArena *arena;
    const char *tool, *program;
    TvScratch scratch;
    const char *input, *output, *log;
    bool has_mirror; /* a toolkit in the folder, which stands in for the assembler's own */
} Job;

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static Words path_folders(TvArena *arena) {
    Words folders = {0};
    for (const char *rest = setting("PATH"); rest && *rest; rest += *rest == ':') {
        size_t length = strcspn(rest, ":");
        if (length > 0)
            TV_PUSH(arena, folders, tv_copy_text(arena, rest, length));
        rest += length;
    }
    return folders;
}

static const char *in_wheel(TvArena *arena, const char *prefix) {
    glob_t matches;
    const char *found = NULL;
    if (glob(tv_format(arena, "%s/lib/python3*/*-packages/nvidia/cu*/bin/tileiras", prefix), 0, NULL,
             &matches) == 0 &&
        is_program(matches.gl_pathv[matches.gl_pathc - 1]))
        found = tv_format(arena, "%s", matches.gl_pathv[matches.gl_pathc - 1]);
    globfree(&matches);
    return found;
}

static const char *search(TvArena *arena) {
    Words folders = path_folders(arena);
    const char *const homes[] = {"CUDA_HOME", "VIRTUAL_ENV", "CONDA_PREFIX"};
    for (size_t i = 0; i < TV_COUNT_OF(homes); i++)
        if (setting(homes[i]))
            TV_PUSH(arena, folders, tv_format(arena, "%s/bin", setting(homes[i])));
    TV_EACH (folder, folders) {
        const char *path = tv_format(arena, "%s/tileiras", *folder);
        if (is_program(path))
            return path;
    }
    TV_EACH (folder, folders) {
        const char *path = in_wheel(arena, tv_format(arena, "%s/..", *folder));
        if (path)
            return path;
    }
    return setting("HOME") ? in_wheel(arena, tv_format(arena, "%s/.local", setting("HOME"))) : NULL;
}

const char *tv_find_assembler(TvArena *arena, const char *named, TvError *error) {
    named = named ? named : setting("TILEVERIFY_TILEIRAS");
    const char *found = named ? named : search(arena);
    if (found && is_program(found))
        return found;
    if (named)
        tv_fail(error, "no assembler: %s is not a program", named);
    else
        tv_fail(error, "no assembler: `tileiras` is not on PATH; name it with --tileiras, or "
                       "`pip install nvidia-cuda-tileiras nvidia-cuda-nvcc nvidia-nvvm`");
    return NULL;
}

static bool is_setting(const char *entry, const char *name) {
    return !strncmp(entry, name, strlen(name)) && entry[strlen(name)] == '=';
}

/* An assembler that has its own ptxas must use that and its own libraries: an older toolkit's make it fail.
 */
static char **environment_for(const Job *job) {
    const char *folder = tv_folder_of(job->arena, job->program);
    const bool has_ptxas = is_program(tv_format(job->arena, "%s/ptxas", folder));
    TV_LIST(char *) entries = {0};
    for (char **entry = environ; *entry; entry++) {
        const bool names_toolkit = is_setting(*entry, "CUDA_HOME") || is_setting(*entry, "CUDA_PATH") ||
                                   is_setting(*entry, "LD_LIBRARY_PATH");
        if (!is_setting(*entry, "TMPDIR") && !(has_ptxas && names_toolkit))
            TV_PUSH(job->arena, entries, *entry);
    }
    TV_PUSH(job->arena, entries, tv_format(job->arena, "TMPDIR=%s", job->scratch.folder));
    const char *others = setting("LD_LIBRARY_PATH");
    if (has_ptxas)
        TV_PUSH(job->arena, entries,
                tv_format(job->arena, "LD_LIBRARY_PATH=%s/../lib%s%s", folder, others ? ":" : "",
                          others ? others : ""));
    if (has_ptxas && job->has_mirror)
        TV_PUSH(job->arena, entries, tv_format(job->arena, "CUDA_HOME=%s", job->scratch.folder));
    TV_PUSH(job->arena, entries, NULL);
    return entries.items;
}

static TvText slurp(TvArena *arena, const char *path) {
    TvText text = {.arena = arena};
    FILE *file = fopen(path, "rb");
    if (!file)
        return text;
    char block[BUFSIZ];
    for (size_t count = 0; (count = fread(block, 1, sizeof block, file)) > 0;)
        tv_append_bytes(&text, block, count);
    (void)fclose(file);
    return text;
}

static bool spill(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool is_whole = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && is_whole;
}

/* What it says goes to the log. */
static bool run_program(const Job *job, const char *const *words) {
    TV_LIST(char *) arguments = {0};
    TV_PUSH(job->arena, arguments, tv_format(job->arena, "%s", job->program));
    for (; *words; words++)
        TV_PUSH(job->arena, arguments, tv_format(job->arena, "%s", *words));
    TV_PUSH(job->arena, arguments, NULL);
    posix_spawn_file_actions_t actions;
    TV_REQUIRE(posix_spawn_file_actions_init(&actions) == 0);
    TV_REQUIRE(posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, job->log,
                                                O_WRONLY | O_CREAT | O_TRUNC, 0600) == 0);
    TV_REQUIRE(posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0);
    posix_spawnattr_t attributes;
    TV_REQUIRE(posix_spawnattr_init(&attributes) == 0 &&
               posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) == 0 &&
               posix_spawnattr_setpgroup(&attributes, job->scratch.group) == 0);
    pid_t child = 0;
    int status =
        posix_spawnp(&child, job->program, &actions, &attributes, arguments.items, environment_for(job));
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&actions);
    if (status != 0)
        return false;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

/* The rest of the line from a word on, or the first line where the word is absent. */
static const char *log_line(const Job *job, const char *word) {
    const TvText text = slurp(job->arena, job->log);
    const char *log = tv_text_string(&text);
    const char *start = strstr(log, word) ? strstr(log, word) : log;
    return tv_copy_text(job->arena, start, strcspn(start, "\n"));
}

static bool take_cubin(const Job *job, TvTrial *trial, TvError *error) {
    const TvText cubin = slurp(job->arena, job->output);
    trial->cubin = (const uint8_t *)cubin.bytes;
    trial->cubin_size = cubin.length;
    return cubin.length > 0 || tv_fail(error, "%s wrote no code for %s", job->tool, trial->architecture);
}

static void add_link(Job *job, const char *target, const char *name) {
    const char *path = tv_format(job->arena, "%s/%s", job->scratch.folder, name);
    job->has_mirror |= (target ? symlink(target, path) : mkdir(path, 0700)) == 0;
}

/* To link a library, tileiras 13.5 loads libnvJitLink.so, which NVIDIA's wheel has only under a versioned
 * name.
 */
static void mirror_toolkit(Job *job) {
    char here[PATH_MAX] = "";
    if (*job->program != '/' && !getcwd(here, sizeof here))
        return;
    const char *root = tv_format(job->arena, "%s/%s/..", here, tv_folder_of(job->arena, job->program));
    glob_t files;
    if (access(tv_format(job->arena, "%s/lib/libnvJitLink.so", root), F_OK) == 0 ||
        glob(tv_format(job->arena, "%s/lib/lib*.so.*", root), 0, NULL, &files) != 0)
        return;
    add_link(job, tv_format(job->arena, "%s/bin", root), "bin");
    add_link(job, tv_format(job->arena, "%s/nvvm", root), "nvvm");
    add_link(job, NULL, "lib");
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = strrchr(files.gl_pathv[i], '/');
        add_link(job, files.gl_pathv[i], tv_format(job->arena, "lib%s", name));
        if (strstr(name, "libnvJitLink.so"))
            add_link(job, files.gl_pathv[i], "lib/libnvJitLink.so");
    }
    globfree(&files);
}

static const char *const *words_for(const Job *job, const TvAssembly *assembly, const char *architecture) {
    const char *const always[] = {job->input, "-o", job->output, "--gpu-name", architecture};
    Words words = {0};
    for (size_t i = 0; i < TV_COUNT_OF(always); i++)
        TV_PUSH(job->arena, words, always[i]);
    if (assembly->libraries.count > 0)
        TV_PUSH(job->arena, words, "--preview=simt");
    TV_EACH (library, assembly->libraries) {
        TV_PUSH(job->arena, words, "-l");
        TV_PUSH(job->arena, words, *library);
    }
    TV_PUSH(job->arena, words, NULL);
    return words.items;
}

static bool assemble(const Job *job, const TvAssembly *assembly, TvTrial *trial, TvError *error) {
    if (!run_program(job, (const char *[]){"--version", NULL}))
        return tv_fail(error, "no assembler: %s does not run: %s", job->program, log_line(job, ""));
    trial->assembler = tv_format(job->arena, "tileiras %s", log_line(job, "release "));
    if (!spill(job->input, assembly->bytecode, assembly->size))
        return tv_fail(error, "%s: %s", job->input, strerror(errno));
    if (!run_program(job, words_for(job, assembly, trial->architecture)))
        return tv_fail(error, "tileiras cannot assemble the kernel for %s: %s", trial->architecture,
                       log_line(job, "error"));
    return take_cubin(job, trial, error);
}

static bool start_job(Job *job, const char *extension, TvError *error) {
    TvArena *arena = job->arena;
    if (!tv_open_scratch(arena, setting("TMPDIR") ? setting("TMPDIR") : "/tmp", &job->scratch, error))
        return false;
    const char *folder = job->scratch.folder;
    job->input = tv_format(arena, "%s/kernel.%s", folder, extension);
    job->output = tv_format(arena, "%s/kernel.cubin", folder);
    job->log = tv_format(arena, "%s/log", folder);
    return true;
}

bool tv_assemble(TvArena *arena, const TvAssembly *assembly, TvTrial *trial, TvError *error) {
    Job job = {arena, "tileiras", .program = assembly->assembler};
    if (!start_job(&job, "tileirbc", error))
        return false;
    if (assembly->libraries.count > 0)
        mirror_toolkit(&job);
    bool assembled = assemble(&job, assembly, trial, error);
    tv_close_scratch(&job.scratch);
    return assembled;
}

static bool compile(const Job *job, const TvTritonJob *triton, TvTrial *trial, TvError *error) {
    static const char mark[] = "compiled:";
    const TvCompiler *proved = &triton->compiler;
    if (proved->num_ctas > 1)
        return tv_fail(error, "confirm does not launch clusters, which `num_ctas` asks for");
    if (!spill(job->input, triton->ttir, strlen(triton->ttir)))
        return tv_fail(error, "%s: %s", job->input, strerror(errno));
    const char *words[] = {"-c",
                           triton->script,
                           job->input,
                           job->output,
                           trial->architecture,
                           tv_format(job->arena, "%d", proved->num_warps),
                           tv_format(job->arena, "%d", proved->num_stages),
                           NULL};
    if (!run_program(job, words) || strncmp(log_line(job, mark), mark, strlen(mark)) != 0)
        return tv_fail(error, "%s cannot compile it with Triton (see --python): %s", job->program,
                       *log_line(job, "") ? log_line(job, "error") : "it does not run");
    char *rest = tv_format(job->arena, "%s", log_line(job, mark) + strlen(mark));
    trial->threads = (unsigned)strtoul(rest, &rest, 10);
    trial->shared_bytes = (unsigned)strtoul(rest, &rest, 10);
    trial->scratch_bytes = (unsigned)strtoul(rest, &rest, 10);
    trial->assembler = tv_format(job->arena, "Triton%s", rest);
    const char *wanted = tv_format(job->arena, " %d.%d.", proved->major, proved->minor);
    if (proved->major && strncmp(rest, wanted, strlen(wanted)) != 0)
        return tv_fail(error, "the proof is for Triton %d.%d, and %s has%s", proved->major, proved->minor,
                       job->program, rest);
    return take_cubin(job, trial, error);
}

bool tv_compile_triton(TvArena *arena, const TvTritonJob *triton, TvTrial *trial, TvError *error) {
    Job job = {arena, "Triton", .program = triton->python};
    if (!start_job(&job, "ttir", error))
        return false;
    bool compiled = compile(&job, triton, trial, error);
    tv_close_scratch(&job.scratch);
    return compiled;
}
