/* Running programs on Windows. */
#include "base/os/win32/win32.h"

#include "base/os/process.h"
#include "base/os/thread.h"
#include "base/text.h"

#include <string.h>
#include <wchar.h>

#define LONGEST_VARIABLE 32768 /* of the environment, in characters */

/* A process can't have a working folder in the \\?\ form, so these paths stay as they are. */
static bool widen(const char *text, wchar_t *out, size_t capacity)
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, out, (int)capacity) > 0;
}

/* Tries the name with ".exe" first. SearchPathW adds none to a name with a dot, such as astcenc-sse4.1. */
static bool find_program_in(const char *folder, const char *name, char path[RMI_PATH_SIZE])
{
    const char *const suffixes[] = {".exe", ""};
    for (size_t i = 0; i < ARRAYSIZE(suffixes); i++) {
        char tried[RMI_PATH_SIZE];
        rmi_file_status status;
        if (snprintf(tried, sizeof tried, "%s%s%s%s", folder, *folder ? "/" : "", name, suffixes[i]) < RMI_PATH_SIZE &&
            rmi_path_status(tried, true, &status) == RM_OK && status.kind == RMI_FILE_REGULAR)
            return rmi_real_path(tried, path) == RM_OK;
    }
    return false;
}

/* Unlike Windows' own search this leaves out the working folder, which may hold a stranger's content. */
static bool find_on_path(const char *name, char path[RMI_PATH_SIZE])
{
    wchar_t list[LONGEST_VARIABLE];
    DWORD size = GetEnvironmentVariableW(L"PATH", list, LONGEST_VARIABLE);
    for (size_t at = 0, length; size < LONGEST_VARIABLE && at < size; at += length + 1) {
        length = wcscspn(list + at, L";");
        size_t quoted = length > 2 && list[at] == L'"';
        char folder[RMI_PATH_SIZE];
        if (rmi_narrow_path(list + at + quoted, (int)(length - 2 * quoted), folder, sizeof folder) &&
            rmi_is_absolute_path(folder) && find_program_in(folder, name, path))
            return true;
    }
    return false;
}

rm_result rmi_find_program(const char *folder, const char *name, char path[RMI_PATH_SIZE])
{
    if (strpbrk(name, "/\\:")) {
        bool found = find_program_in(rmi_is_absolute_path(name) ? "" : folder, name, path);
        return found ? RM_OK : rm_fail(RM_ERR_NOT_FOUND, "the program \"%s\" is not found", name);
    }
    if (find_on_path(name, path))
        return RM_OK;
    return rm_fail(RM_ERR_NOT_FOUND, "the program \"%s\" is not on the PATH; for one beside the rules, write ./%s",
                   name, name);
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

/* Backslashes are doubled only before a quote. */
void rmi_append_argument(rmi_text *line, const char *argument)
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

/* The program inherits its output and no other handle: not the host's, nor the log of a command on another thread. */
static bool start_process(const wchar_t *program, wchar_t *line, const wchar_t *folder, HANDLE output,
                          PROCESS_INFORMATION *process)
{
    void *attributes[32]; /* one attribute takes 48 bytes */
    SIZE_T size = sizeof attributes;
    STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdOutput = output,
                                              .hStdError = output},
                              .lpAttributeList = (void *)attributes};
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size))
        return false;
    bool started = SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
                   UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &output,
                                             sizeof output, NULL, NULL) &&
                   CreateProcessW(program, line, NULL, NULL, TRUE, CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT,
                                  NULL, folder, &startup.StartupInfo, process);
    DWORD error = GetLastError();
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    SetLastError(error);
    return started;
}

static rm_result run_line(const char *program, wchar_t *line, const char *folder, const char *log, int *exit_code)
{
    wchar_t wide_program[RMI_PATH_SIZE], wide_folder[RMI_PATH_SIZE];
    if (!widen(program, wide_program, RMI_PATH_SIZE) || !widen(folder, wide_folder, RMI_PATH_SIZE))
        return rmi_fail_to("run", program);
    HANDLE output = rmi_open_path(log, GENERIC_WRITE, RMI_SHARE_ALL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL);
    if (output == INVALID_HANDLE_VALUE)
        return rmi_fail_to("write", log);
    PROCESS_INFORMATION process;
    bool started = start_process(wide_program, line, wide_folder, output, &process);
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
        rmi_append_argument(&line, *arguments);
    size_t capacity = line.length + 1;
    wchar_t *wide = line.cut ? NULL : rmi_alloc(allocator, capacity * sizeof *wide);
    rm_result result = !wide                               ? rm_fail(RM_ERR_NO_MEMORY, "no memory for a command line")
                       : widen(line.chars, wide, capacity) ? run_line(program, wide, folder, log, exit_code)
                                                           : rmi_fail_to("run", program);
    rmi_free(allocator, wide, capacity * sizeof *wide);
    rmi_text_free(&line);
    return result;
}
