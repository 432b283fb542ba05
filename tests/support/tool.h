/* Runs the resmgr tool as a program. A test that uses it is added with resmgr_tool_test. */
#ifndef TESTS_SUPPORT_TOOL_H
#define TESTS_SUPPORT_TOOL_H

#include "support.h"

/* Its texts are cut if they are longer. */
typedef struct tool_run {
    int code; /* the exit code, or 256 plus the signal that killed it */
    char out[16384], err[16384];
    intptr_t process;
    FILE *out_file, *err_file;
} tool_run;

/* Runs it in the folder, and checks the exit code: TOOL(0, folder, "list", "a.zip")->out. The result lasts until the
 * next call. */
#define TOOL(code, folder, ...) run_tool(code, folder, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
const tool_run *run_tool(int code, scratch_folder *folder, const char **words, const char *file, int line);

/* The same in two steps. err_descriptor is -1, or takes the place of err. */
void tool_start(tool_run *run, scratch_folder *folder, const char **words, int err_descriptor);
void tool_finish(tool_run *run);

#endif
