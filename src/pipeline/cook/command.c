/* Runs a rule's command on one file, and records what the result depends on. */
#include "pipeline/cook/command.h"

#include "base/error.h"
#include "base/os/process.h"
#include "base/text.h"
#include "common/cook_job.h"
#include "pipeline/cook/command_line.h"
#include "pipeline/cook/source_files.h"

#include <string.h>

#define SHOWN_OUTPUT 3000 /* bytes; compilers put the first error first */

typedef struct command {
    rm_cook *cook;
    rmi_recorder *recorder;
    char temporary[RMI_PATH_SIZE]; /* a folder for the files below */
    char paths[RMI_PLACEHOLDERS][RMI_PATH_SIZE], log[RMI_PATH_SIZE];
    bool in_place; /* {in} is the source file itself, and not a copy */
    rmi_strings words;
    RMI_ARRAY(uint64_t) stamps; /* of the file that each word names before the run, or 0 */
} command;

/* ---- The files ---- */

static rm_result name_temporary(const command *c, const char *stem, const char *extension, char path[RMI_PATH_SIZE])
{
    char name[RM_MAX_NAME];
    (void)snprintf(name, sizeof name, "%s%s%s", stem, *extension && *extension != '.' ? "." : "", extension);
    if (rmi_folder_length(name) > 0)
        return rm_fail(RM_ERR_NAME, "\"%s\" is not an extension", extension);
    return rmi_join_path(path, c->temporary, name);
}

/* {in} is the real file where there is one, so that the program finds its neighbours. Its path is absolute, and so can
 * never be taken for an option. Programs often choose a format by extension, so the temporary files have one. */
static rm_result prepare_files(command *c)
{
    const rmi_source_files *sources = c->recorder->sources;
    const char *name = rm_cook_name(c->cook), *extension = rm_cook_extension(c->cook);
    const char *out_extension = rm_cook_setting(c->cook, "out_extension");
    if (name_temporary(c, "out", out_extension ? out_extension : extension, c->paths[RMI_PLACEHOLDER_OUT]) != RM_OK ||
        name_temporary(c, "depfile", "d", c->paths[RMI_PLACEHOLDER_DEPFILE]) != RM_OK ||
        name_temporary(c, "log", "", c->log) != RM_OK)
        return rm_last_result();
    char *in = c->paths[RMI_PLACEHOLDER_IN];
    rm_mount mount;
    if (rm_mounts_of(sources->rm, name, &mount, 1) == 0)
        return rm_last_result();
    c->in_place = mount.bits == sources->folder_mount.bits;
    if (c->in_place)
        return rmi_join_path(in, sources->folder, name);
    rm_bytes bytes = rm_cook_bytes(c->cook);
    rm_result result = name_temporary(c, "in", extension, in);
    return result == RM_OK ? rmi_write_whole_file(in, bytes.data, bytes.size) : result;
}

static bool remove_tree(const char *child, rmi_file_kind kind, void *context)
{
    char *path = context;
    size_t length = strlen(path);
    if (child && rmi_join_path(path, path, child) != RM_OK)
        return true;
    if (kind == RMI_FILE_FOLDER) {
        (void)rmi_list_folder(path, remove_tree, path);
        (void)rmi_remove_empty_folder(path);
    } else {
        (void)rmi_remove_file(path);
    }
    path[length] = '\0';
    return true;
}

/* Reads at most limit bytes into the job's memory, and a NUL. */
static rm_result read_command_file(rm_cook *cook, const char *path, size_t limit, char **data, size_t *size)
{
    rmi_file file;
    rmi_file_status status;
    rm_result result = rmi_file_open(path, &file, &status);
    if (result != RM_OK)
        return result;
    *size = status.size < limit ? (size_t)status.size : limit;
    *data = rm_cook_alloc(cook, *size + 1);
    result = *data ? rmi_file_read(file, 0, *data, *size) : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        (*data)[*size] = '\0';
    rmi_file_close(file);
    return result;
}

/* ---- What the result depends on ---- */

static bool is_own_file(const command *c, const char *path)
{
    return strstr(path, c->temporary) || strcmp(path, c->paths[RMI_PLACEHOLDER_IN]) == 0;
}

static uint64_t stamp_of_word(const command *c, const char *word)
{
    char path[RMI_PATH_SIZE];
    rmi_file_status status;
    bool is_file = !is_own_file(c, word) && rmi_input_path(c->recorder->sources, RMI_INPUT_DISK, word, path) == RM_OK &&
                   rmi_path_status(path, true, &status) == RM_OK && status.kind == RMI_FILE_REGULAR;
    return is_file ? status.stamp | 1 : 0;
}

static bool is_script(const char *word)
{
    static const char *const extensions[] = {".py", ".sh", ".js", ".lua", ".pl", ".rb", ".jar", ".cmake", ".ps1"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        if (rmi_ends_with(word, extensions[i]))
            return true;
    }
    return false;
}

static rm_result record_dependency(const char *path, void *context)
{
    command *c = context;
    return is_own_file(c, path) ? RM_OK : rmi_recorder_add(c->recorder, RMI_INPUT_DISK, path);
}

/* A word that names a file is an input, such as a script, unless the run changed that file, as it would a log. */
static rm_result record_inputs(command *c)
{
    rm_result result = rmi_recorder_add(c->recorder, RMI_INPUT_PROGRAM, c->words.items[0]);
    for (size_t i = 1; result == RM_OK && i < c->words.count; i++) {
        const char *word = c->words.items[i];
        if (c->stamps.items[i] && (is_script(word) || c->stamps.items[i] == stamp_of_word(c, word)))
            result = record_dependency(word, c);
    }
    if (result != RM_OK)
        return result;
    rmi_hash128 source;
    if (c->in_place &&
        (rmi_hash_input(c->recorder->sources, RMI_INPUT_DISK, c->paths[RMI_PLACEHOLDER_IN], &source) != RM_OK ||
         !rmi_same_hash(source, c->recorder->recipe.content)))
        c->recorder->doubt = RMI_INPUT_UNREADABLE;
    char *depfile;
    size_t size;
    result = read_command_file(c->cook, c->paths[RMI_PLACEHOLDER_DEPFILE], SIZE_MAX - 1, &depfile, &size);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? RM_OK : result;
    return rmi_parse_depfile(depfile, record_dependency, c);
}

/* ---- Running ---- */

static rm_result fail_with_output(const command *c, const char *what_it_did)
{
    char *output;
    size_t size;
    if (read_command_file(c->cook, c->log, SHOWN_OUTPUT, &output, &size) != RM_OK)
        return rm_last_result();
    while (size > 0 && strchr("\r\n", output[size - 1]))
        size--;
    return rm_fail(RM_ERR_IO, "the command \"%s\" %s%s%.*s", c->words.items[0], what_it_did,
                   size ? ", and printed:\n" : "", (int)size, output);
}

static rm_result run_program(command *c, int *exit_code)
{
    const rm_allocator *allocator = &c->recorder->allocator;
    for (size_t i = 0; i < c->words.count; i++) {
        if (!RMI_PUSH(allocator, &c->stamps, stamp_of_word(c, c->words.items[i])))
            return RM_ERR_NO_MEMORY;
    }
    char program[RMI_PATH_SIZE];
    if (!RMI_RESERVE(allocator, &c->words, c->words.count + 1))
        return RM_ERR_NO_MEMORY;
    c->words.items[c->words.count] = NULL;
    /* Not RM_ERR_NOT_FOUND, which a mount would take to mean that it lacks the file. */
    if (rmi_input_path(c->recorder->sources, RMI_INPUT_PROGRAM, c->words.items[0], program) != RM_OK ||
        rmi_run_process(allocator, program, c->words.items, c->recorder->sources->rules_folder, c->log, exit_code) !=
            RM_OK)
        return rm_fail(rm_last_result() == RM_ERR_NOT_FOUND ? RM_ERR_IO : rm_last_result(), "%s", rm_last_message());
    return RM_OK;
}

static rm_result run_command_line(command *c, const char *line)
{
    const char *const values[] = {c->paths[RMI_PLACEHOLDER_IN], c->paths[RMI_PLACEHOLDER_OUT],
                                  c->paths[RMI_PLACEHOLDER_DEPFILE]};
    int exit_code = 0;
    /* The inputs are recorded even after a failure, so that a mount watches them. */
    if (prepare_files(c) != RM_OK || rmi_split_command(&c->recorder->allocator, line, values, &c->words) != RM_OK ||
        run_program(c, &exit_code) != RM_OK || record_inputs(c) != RM_OK)
        return rm_last_result();
    if (exit_code != 0) {
        char ending[48];
        (void)snprintf(ending, sizeof ending, exit_code < 0 ? "was killed by signal %d" : "ended with exit code %d",
                       exit_code < 0 ? -exit_code : exit_code);
        return fail_with_output(c, ending);
    }
    char *data;
    size_t size;
    rm_result result = read_command_file(c->cook, c->paths[RMI_PLACEHOLDER_OUT], SIZE_MAX - 1, &data, &size);
    if (result != RM_OK)
        return result == RM_ERR_NOT_FOUND ? fail_with_output(c, "did not write {out}") : result;
    return rm_cook_emit(c->cook, NULL, rm_cook_setting(c->cook, "cooked_format"), (rm_bytes){data, size});
}

rm_result rmi_cook_command(rm_cook *cook, void *user)
{
    (void)user;
    const char *line = rm_cook_setting(cook, "command");
    RMI_ASSERT(line); /* the rules require it */
    command *c = rm_cook_alloc(cook, sizeof *c);
    if (!c)
        return RM_ERR_NO_MEMORY;
    memset(c, 0, sizeof *c);
    c->cook = cook;
    c->recorder = cook->context;
    rm_result result = rmi_make_temporary_folder(c->temporary);
    if (result != RM_OK)
        return result;
    result = run_command_line(c, line);

    rmi_kept_error error;
    rmi_keep_error(&error);
    (void)remove_tree(NULL, RMI_FILE_FOLDER, c->temporary);
    rmi_strings_free(&c->recorder->allocator, &c->words);
    RMI_ARRAY_FREE(&c->recorder->allocator, &c->stamps);
    rmi_restore_error(&error);
    return result;
}
