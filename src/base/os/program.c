/* The start of a console program, on each platform. */
#include "base/os/program.h"

#if defined(_WIN32)

#include "base/os/win32/win32.h"

#include <shellapi.h>
#include <stdlib.h>

static int narrow(const wchar_t *word, char *out, int capacity)
{
    return WideCharToMultiByte(CP_UTF8, 0, word, -1, out, capacity, NULL, NULL);
}

/* The list and its text in one block, for free(). */
static char **narrow_all(wchar_t **words, int count)
{
    int text_size = 0;
    for (int i = 0; i < count; i++)
        text_size += narrow(words[i], NULL, 0);
    char **list = calloc(1, ((size_t)count + 1) * sizeof *list + (size_t)text_size);
    for (int i = 0, at = 0; list && i < count; i++) {
        list[i] = (char *)(list + count + 1) + at;
        at += narrow(words[i], list[i], text_size - at);
    }
    return list;
}

int rmi_run_program(int argc, char **argv, int (*run)(int argc, char **argv))
{
    /* What main is given is in the ANSI code page, with '?' for what that lacks. */
    wchar_t **words = CommandLineToArgvW(GetCommandLineW(), &argc);
    argv = words ? narrow_all(words, argc) : NULL;
    LocalFree(words);
    if (!argv) {
        fputs("there is no memory for the command line\n", stderr);
        return EXIT_FAILURE;
    }

    /* The console belongs to the shell, which gets it back as it was. */
    UINT code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    int code = run(argc, argv);
    SetConsoleOutputCP(code_page);
    free((void *)argv);
    return code;
}

#else

int rmi_run_program(int argc, char **argv, int (*run)(int argc, char **argv))
{
    return run(argc, argv);
}

#endif
