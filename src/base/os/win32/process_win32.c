/* Running programs on Windows. */
#include "base/os/win32/win32.h"

#include "base/os/process.h"
#include "base/os/thread.h"
#include "base/text.h"

#include <string.h>

/* A process can't have a working folder in the \\?\ form, so these paths stay as they are. */
static bool widen(const char *text, wchar_t *out, size_t capacity)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out, (int)capacity) > 0;
}

rm_result rmi_find_program(const char *folder, const char *name, char path[RMI_PATH_SIZE])
{
    bool is_path = rmi_folder_length(name) > 0;
    wchar_t wide[RMI_PATH_SIZE], found[RMI_PATH_SIZE];
    if (rmi_join_path(path, is_path && !rmi_is_absolute_path(name) ? folder : "", name) != RM_OK)
        return rm_last_result();
    DWORD length = widen(path, wide, RMI_PATH_SIZE) ? SearchPathW(NULL, wide, L".exe", RMI_PATH_SIZE, found, NULL) : 0;
    if (length > 0 && length < RMI_PATH_SIZE && rmi_narrow_path(found, -1, path, RMI_PATH_SIZE))
        return RM_OK;
    return rm_fail(RM_ERR_NOT_FOUND, "the program \"%s\" is not found", name);
}

rm_result rmi_make_temporary_folder(char path[RMI_PATH_SIZE])
{
    wchar_t wide[RMI_PATH_SIZE];
    char folder[RMI_PATH_SIZE], name[80];
    if (!GetTempPathW(RMI_PATH_SIZE, wide) || !rmi_narrow_path(wide, -1, folder, sizeof folder))
        return rmi_fail_to("find the temporary folder", NULL);
    (void)snprintf(name, sizeof name, "resmgr-%lx-%lx-%llx", GetCurrentProcessId(), GetCurrentThreadId(),
                   (unsigned long long)rmi_now_us());
    if (rmi_join_path(path, folder, name) != RM_OK)
        return rm_last_result();
    return widen(path, wide, RMI_PATH_SIZE) && CreateDirectoryW(wide, NULL) ? RM_OK
                                                                            : rmi_fail_to("make the folder", path);
}

/* As CommandLineToArgvW reads it: backslashes are doubled only before a quote. */
static void append_quoted(rmi_text *line, const char *argument)
{
    rmi_text_append(line, line->length ? " \"" : "\"", line->length ? 2 : 1);
    for (size_t backslashes = 0;; argument++) {
        if (*argument == '"' || !*argument) {
            for (size_t i = 0; i < backslashes + (*argument == '"'); i++)
                rmi_text_append(line, "\\", 1);
        }
        if (!*argument)
            break;
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        rmi_text_append(line, argument, 1);
    }
    rmi_text_append(line, "\"", 1);
}

static rm_result run_line(const char *program, wchar_t *line, const char *folder, const char *log, int *exit_code)
{
    wchar_t wide_program[RMI_PATH_SIZE], wide_folder[RMI_PATH_SIZE];
    if (!widen(program, wide_program, RMI_PATH_SIZE) || !widen(folder, wide_folder, RMI_PATH_SIZE))
        return rmi_fail_to("run", program);
    HANDLE output = rmi_open_path(log, GENERIC_WRITE, RMI_SHARE_ALL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL);
    if (output == INVALID_HANDLE_VALUE)
        return rmi_fail_to("write", log);
    STARTUPINFOW startup = {
        .cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES, .hStdOutput = output, .hStdError = output};
    PROCESS_INFORMATION process;
    bool started =
        SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
        CreateProcessW(wide_program, line, NULL, NULL, TRUE, CREATE_NO_WINDOW, NULL, wide_folder, &startup, &process);
    rm_result result = started ? RM_OK : rmi_fail_to("run", program);
    CloseHandle(output);
    if (!started)
        return result;
    DWORD code = 1;
    WaitForSingleObject(process.hProcess, INFINITE);
    GetExitCodeProcess(process.hProcess, &code);
    CloseHandle(process.hThread);
    CloseHandle(process.hProcess);
    *exit_code = code > INT32_MAX ? INT32_MAX : (int)code;
    return RM_OK;
}

rm_result rmi_run_process(const rm_allocator *allocator, const char *program, char *const *arguments,
                          const char *folder, const char *log, int *exit_code)
{
    if (rmi_ends_with(program, ".bat") || rmi_ends_with(program, ".cmd"))
        return rm_fail(RM_ERR_UNSUPPORTED, "\"%s\" is a batch file, whose shell would interpret a file's name",
                       program);
    rmi_text line = rmi_text_growing(allocator);
    for (; *arguments; arguments++)
        append_quoted(&line, *arguments);
    size_t capacity = line.length + 1;
    wchar_t *wide = line.cut ? NULL : rmi_alloc(allocator, capacity * sizeof *wide);
    rm_result result = !wide                               ? rm_fail(RM_ERR_NO_MEMORY, "no memory for a command line")
                       : widen(line.chars, wide, capacity) ? run_line(program, wide, folder, log, exit_code)
                                                           : rmi_fail_to("run", program);
    rmi_free(allocator, wide, capacity * sizeof *wide);
    rmi_text_free(&line);
    return result;
}
