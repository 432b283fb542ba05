/* resmgr report: puts a snapshot and a trace into one page that needs no network. */
#include "cli/report/report.h"
#include "cli/cli.h"

#include "base/os/file.h"

#include <string.h>

#define LARGEST_INPUT ((uint64_t)400 << 20) /* Chromium's strings end at 512 MiB */
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define JSON_SPACE " \t\r\n"

enum { SNAPSHOT, TRACE, KINDS };
static const char *const kind_names[KINDS] = {"snapshot", "trace"};
static const char *const format_keys[KINDS] = {"\"resmgr_snapshot\"", "\"resmgr_trace\""};

typedef struct input {
    const char *path; /* NULL if there is none of its kind */
    char *file;
    size_t size;
    size_t start; /* of the JSON, after any byte order mark */
} input;

typedef struct page {
    rmi_output output;
    uint64_t size;
    rm_result result; /* the first failure */
} page;

static bool has_key(const char *json, const char *key)
{
    for (const char *at = json; (at = strstr(at, key)) != NULL;) {
        at += strlen(key);
        if (at[strspn(at, JSON_SPACE)] == ':')
            return true;
    }
    return false;
}

/* Tells a snapshot from a trace, and catches the usual accidents. The page parses the JSON and checks its version. */
static rm_result identify(const char *json, size_t size, int *kind)
{
    if (strncmp(json, "\xFF\xFE", 2) == 0 || strncmp(json, "\xFE\xFF", 2) == 0)
        return rm_fail(RM_ERR_UNSUPPORTED, "it has been converted to UTF-16; save it as UTF-8");
    while (size > 0 && strchr(JSON_SPACE, json[size - 1]))
        size--;
    if (size == 0)
        return rm_fail(RM_ERR_CORRUPT, "it is empty; save it again");
    if (json[strspn(json, JSON_SPACE)] == '{' && json[size - 1] != '}')
        return rm_fail(RM_ERR_CORRUPT, "it is cut short; save it again");
    for (*kind = 0; *kind < KINDS; ++*kind) {
        if (has_key(json, format_keys[*kind]))
            return RM_OK;
    }
    rm_fail(RM_ERR_UNSUPPORTED, "it is not a whole file from rm_snapshot_save or rm_trace_save");
    return RM_ERR_UNSUPPORTED;
}

static rm_result read_input(cli *tool, const char *path, input inputs[KINDS])
{
    input in = {path};
    rm_result result = rmi_read_whole_file(&tool->allocator, path, LARGEST_INPUT, &in.file, &in.size);
    if (result != RM_OK)
        return result;
    in.start = strncmp(in.file, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    int kind = SNAPSHOT;
    result = identify(in.file + in.start, in.size - in.start, &kind);
    if (result != RM_OK)
        rm_fail(result, "%s: %s", path, rm_last_message());
    else if (inputs[kind].path)
        result =
            cli_misuse(tool, "%s is a %s, and so is %s; give one of each", path, kind_names[kind], inputs[kind].path);
    if (result == RM_OK)
        inputs[kind] = in;
    else
        rmi_free(&tool->allocator, in.file, in.size + 1);
    return result;
}

static bool is_same_file(const char *a, const char *b)
{
    rmi_file_status first, second;
    return rmi_path_status(a, true, &first) == RM_OK && rmi_path_status(b, true, &second) == RM_OK &&
           first.identity == second.identity;
}

static void put(page *p, const void *data, size_t size)
{
    if (p->result == RM_OK)
        p->result = rmi_output_write(&p->output, p->size, data, size);
    p->size += size;
}

static void put_text(page *p, const char *text)
{
    put(p, text, strlen(text));
}

/* Escapes every '<', so that no data can end the script element. Valid JSON has it only in strings. */
static void put_data(page *p, const char *name, const char *json)
{
    put_text(p, "<script type=\"application/json\" id=\"");
    put_text(p, name);
    put_text(p, "-data\">");
    for (const char *bracket; (bracket = strchr(json, '<')) != NULL; json = bracket + 1) {
        put(p, json, (size_t)(bracket - json));
        put_text(p, "\\u003c");
    }
    put_text(p, json);
    put_text(p, "</script>\n");
}

static rm_result write_page(cli *tool, const char *path, const input inputs[KINDS])
{
    page p = {0};
    rm_result result = rmi_output_open_target(&p.output, path);
    if (result != RM_OK)
        return result;
    put(&p, cli_report_page, cli_report_page_size);
    for (int kind = 0; kind < KINDS; kind++) {
        if (inputs[kind].path)
            put_data(&p, kind_names[kind], inputs[kind].file + inputs[kind].start);
    }
    result = rmi_output_finish(&p.output, p.result);
    if (result != RM_OK)
        return result;

    char size[CLI_SIZE_TEXT];
    cli_say(tool, "%s: %s; open it in a browser", path, cli_size_text(p.size, size));
    rmi_json_string(&tool->json, "output", path);
    rmi_json_number(&tool->json, "bytes", p.size);
    for (int kind = 0; kind < KINDS; kind++)
        rmi_json_string(&tool->json, kind_names[kind], inputs[kind].path);
    return RM_OK;
}

static rm_result run(cli *tool)
{
    const char *output = cli_value(tool, "output") ? cli_value(tool, "output") : "report.html";
    input inputs[KINDS] = {{0}};
    rm_result result = RM_OK;
    const char *path;
    for (size_t i = 0; result == RM_OK && (path = cli_operand(tool, i)) != NULL; i++) {
        if (is_same_file(path, output))
            result = cli_misuse(tool, "the report would replace %s; give --output another name", path);
        else
            result = read_input(tool, path, inputs);
    }
    if (result == RM_OK)
        result = write_page(tool, output, inputs);
    for (int kind = 0; kind < KINDS; kind++)
        rmi_free(&tool->allocator, inputs[kind].file, inputs[kind].size + 1);
    return result;
}

const cli_command cli_report = {
    .name = "report",
    .operands = "SNAPSHOT [TRACE]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Turn a snapshot and a trace into one HTML page",
    .details =
        "They come from rm_snapshot_save and rm_trace_save. Their order doesn't matter, and either will do alone.",
    .options = {{"output", 'o', "FILE", "the page; the default is report.html"}},
    .run = run,
};
