/* Linked into every fuzz target: puts its seeds in its corpus folder before libFuzzer reads that. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

static char scratch_path[sizeof FUZZ_CORPUS + 32];

_Noreturn void fuzz_fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, what);
    abort();
}

void fuzz_write_file(const char *path, const void *data, size_t size)
{
    /* Some file systems flush a file that is truncated and rewritten, which is far slower than making a new one. */
    remove(path);
    FILE *file = fopen(path, "wb");
    FUZZ_CHECK(file);
    FUZZ_CHECK(size == 0 || fwrite(data, 1, size, file) == size);
    FUZZ_CHECK(fclose(file) == 0);
}

void fuzz_add_seed(const void *data, size_t size)
{
    static unsigned count;
    char path[sizeof FUZZ_CORPUS + 32];
    snprintf(path, sizeof path, "%s/seed-%u", FUZZ_CORPUS, count++);
    fuzz_write_file(path, data, size);
}

void fuzz_add_seed_text(const char *text)
{
    fuzz_add_seed(text, strlen(text));
}

void fuzz_add_seed_file(const char *path)
{
    static char data[1 << 20];
    FILE *file = fopen(path, "rb");
    FUZZ_CHECK(file);
    size_t size = fread(data, 1, sizeof data, file);
    FUZZ_CHECK(feof(file));
    fclose(file);
    fuzz_add_seed(data, size);
}

const char *fuzz_scratch_path(void)
{
    return scratch_path;
}

const char *fuzz_scratch_file(const void *data, size_t size)
{
    fuzz_write_file(scratch_path, data, size);
    return scratch_path;
}

static void remove_scratch_file(void)
{
    remove(scratch_path);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter): libFuzzer's signature */
{
    (void)argc;
    (void)argv;
    snprintf(scratch_path, sizeof scratch_path, "%s.%ld.tmp", FUZZ_CORPUS, (long)getpid());
    atexit(remove_scratch_file);
    fuzz_make_seeds();
    return 0;
}
