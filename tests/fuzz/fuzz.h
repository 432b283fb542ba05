/* What a fuzz target defines, and what it can call. */
#ifndef FUZZ_H
#define FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* The target defines this: one input. It returns 0, and calls FUZZ_CHECK for what must hold. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* And this, which runs once at the start: it makes valid inputs and passes each to fuzz_add_seed. */
void fuzz_make_seeds(void);

void fuzz_add_seed(const void *data, size_t size);
void fuzz_add_seed_text(const char *text);
void fuzz_add_seed_file(const char *path);

void fuzz_write_file(const char *path, const void *data, size_t size);

/* The path of a scratch file of this process, for code that reads or writes only files. It is removed at exit. */
const char *fuzz_scratch_path(void);
/* Writes the scratch file, and returns its path. */
const char *fuzz_scratch_file(const void *data, size_t size);

_Noreturn void fuzz_fail(const char *what, const char *file, int line);
#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))

#endif
