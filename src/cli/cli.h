/* What the commands of the resmgr tool share. To add a command, define a cli_command in a file of its own, and list it
 * here, in main.c's table and in CMakeLists.txt. main.c gives it --help, --json, --quiet and its exit code. */
#ifndef RMI_CLI_CLI_H
#define RMI_CLI_CLI_H

#include "base/array.h"
#include "base/json.h"

#include <resmgr/resmgr.h>

#define CLI_MOST_OPTIONS 16
#define CLI_NO_MATCH "no file matches it; a whole folder is FOLDER/**, and a name in any folder is **/NAME"
#define CLI_SIZE_TEXT 16
#define CLI_LARGEST_KEY_FILE 65536

/* Options that several commands have. cli_mount_desc reads all but --dot-files. */
/* clang-format off */
#define CLI_TRUSTED_OPTION {"trusted", 0, NULL, "the content is your own: links may leave a folder, and stb_image may read it"}
#define CLI_ARCHIVE_OPTIONS \
    {"root", 0, "FOLDER", "use only this folder of the archive, as if it were all of it"}, \
    {"encoding", 0, "NAME", "of a zip's names that are not UTF-8, such as CP932"}
#define CLI_DOT_FILES_OPTION {"dot-files", 0, NULL, "take private files too, such as .git, .env, Thumbs.db and backups~"}
/* clang-format on */

typedef struct cli cli;

typedef struct cli_option {
    const char *name;  /* without its dashes */
    char letter;       /* optional */
    const char *value; /* what the help calls its value; NULL if it takes none */
    const char *help;
    bool required;
} cli_option;

typedef struct cli_command {
    const char *name;
    const char *operands; /* for the help: "ARCHIVE [GLOB...]" */
    size_t least_operands, most_operands;
    const char *summary; /* one line */
    const char *details; /* optional */
    cli_option options[CLI_MOST_OPTIONS];
    /* Returns RM_OK if it ran to its end, even if it reported problems. On a failure, the last message is shown. */
    rm_result (*run)(cli *tool);
} cli_command;

extern const cli_command cli_pack;
extern const cli_command cli_rule;
extern const cli_command cli_list;
extern const cli_command cli_extract;
extern const cli_command cli_verify;
extern const cli_command cli_check;
extern const cli_command cli_report;
extern const cli_command cli_catalog;
extern const cli_command cli_create;
extern const cli_command cli_package;
extern const cli_command cli_install;
extern const cli_command cli_uninstall;
extern const cli_command cli_diff;
extern const cli_command cli_patch;
extern const cli_command cli_publish;
extern const cli_command cli_empty_cache;

typedef struct cli_argument {
    const cli_option *option;
    const char *text;
} cli_argument;

typedef struct cli_note {
    char *name; /* NULL for a warning */
    rm_result result;
    char *message;
} cli_note;

struct cli {
    const cli_command *command;
    rm_allocator allocator;
    /* Without --json it has no sink, and writing to it does nothing. A command starts inside the one object that is
     * printed, and need not close what it opened if it fails. */
    rmi_json json;
    bool quiet; /* --quiet or --json: no lines for people on stdout */
    size_t problems;

    /* Commands do not touch the rest. */
    RMI_ARRAY(const char *) operands;
    RMI_ARRAY(cli_argument) arguments; /* the options that were given */
    bool help, misused;
    RMI_ARRAY(cli_note) notes; /* kept for the JSON */
    bool has_terminal;
    size_t bar_width; /* 0: no bar is showing */
    uint64_t bar_due_us;
};

/* ---- arguments.c ---- */

rm_result cli_parse(cli *tool, int count, char **words);
void cli_print_help(const cli_command *command);
/* The arguments that are not options, from 0; NULL past the last. */
const char *cli_operand(const cli *tool, size_t index);
/* An option's last value, "" for one that takes none, or NULL if it was not given. */
const char *cli_value(const cli *tool, const char *option);
/* Each value of an option that may be repeated; NULL past the last. */
const char *cli_value_at(const cli *tool, const char *option, size_t index);
bool cli_flag(const cli *tool, const char *option);
/* How to mount the folders and archives that the command line names. */
rm_mount_desc cli_mount_desc(const cli *tool);
/* Leaves *number alone if the option was not given. */
rm_result cli_number(cli *tool, const char *option, uint64_t least, uint64_t most, uint64_t *number);
/* These refuse two likely mistakes: an archive where a folder is needed, and a pack named *.zip. */
rm_result cli_check_folder(cli *tool, const char *path);
rm_result cli_check_pack_name(cli *tool, const char *path);
/* Fails with RM_ERR_ARGUMENT, and makes the exit code that of a wrong command line. */
rm_result cli_misuse(cli *tool, const char *format, ...) RM_PRINTF(2, 3);

/* ---- output.c. Control characters are escaped, so names are safe to print. ---- */

/* A line of the result, for people: nothing with --json or --quiet. */
void cli_say(cli *tool, const char *format, ...) RM_PRINTF(2, 3);
/* Reports something wrong with one file, which makes the exit code 1. */
void cli_problem(cli *tool, const char *name, rm_result result, const char *message);
/* For rm_config.log, with the tool as user: warnings and errors become the tool's warnings. */
void cli_log(rm_log_level level, const char *message, void *tool);
/* Says how many private files were left out, if any, and adds left_out_files to the JSON. */
void cli_report_left_out(cli *tool, size_t count);
/* A manager without workers that logs through cli_log. */
rm_manager *cli_manager(cli *tool);
/* The built-in types, and MP3 if the build has it. */
rm_result cli_register_types(rm_manager *rm);
/* Destroys a manager, and returns result with its message intact. */
rm_result cli_close_manager(rm_manager *rm, rm_result result);
/* "1.5 MiB" */
const char *cli_size_text(uint64_t bytes, char text[CLI_SIZE_TEXT]);
/* "s", or "" for one. */
const char *cli_plural(uint64_t count);
/* For main: adds the problems and warnings to the JSON, and frees them. */
void cli_flush_notes(cli *tool);

/* ---- archive.c ---- */

/* rm_list_archive_ex for the first operand, with --root and --encoding applied. */
rm_result cli_list_archive(cli *tool, rm_manager *rm, bool verify,
                           bool (*visit)(const rm_archive_entry *entry, void *user), void *user);

/* ---- pack_order.c ---- */

/* Lists the files of a saved bank's members. Each manifest is followed by the files that it loads. */
rm_result cli_pack_order(rm_manager *folder, const char *saved_bank, const rm_allocator *allocator, rmi_strings *names);

/* ---- progress.c ---- */

/* For main. From then on the first SIGINT or SIGTERM does not end the program, but makes cli_progress fail. */
void cli_catch_signals(void);
/* Fails with RM_ERR_CANCELLED after such a signal, so that the command can clean up: call it often in any long loop. It
 * also shows a bar if stderr is a terminal, unless total is 0. */
rm_result cli_progress(cli *tool, uint64_t done, uint64_t total);
void cli_hide_progress(cli *tool);

#endif
