/* Shows that something is refused cheaply: before it takes the memory that it asks for. */
#ifndef CAPPED_H
#define CAPPED_H

#include "support.h"

#define MIB ((size_t)1 << 20)
#define GIB (UINT64_C(1) << 30)
#define MEMORY_CAP (48 * MIB)

/* An attempt runs twice, each time with a new manager that has no workers. A child process runs it first, with its
 * address space capped, which holds third-party libraries too; that is left out under sanitizers and on Windows.
 * Then the test's own process runs it, to see the allocator's peak and that nothing leaks. */
typedef struct refusal {
    /* Returns its failure, with the last message set. It may not assert. */
    rm_result (*attempt)(rm_manager *rm, const void *input);
    const void *input;
    rm_result result;
    const char *words; /* of the message */
    rm_limits limits;
} refusal;

#define assert_refused_cheaply(...) check_refusal((refusal){__VA_ARGS__}, __FILE__, __LINE__)
void check_refusal(refusal expected, const char *file, int line);

/* For attempts: acquires a resource, and returns its status with the last message set. */
rm_result try_request(rm_manager *rm, rm_request request);

/* An attempt whose input is a loaded_file. */
typedef struct loaded_file {
    rm_type (*register_type)(rm_manager *rm);
    const char *name;
    rm_bytes bytes;
    const char *subsystem;
    const char *path; /* a folder or an archive to mount, in place of the bytes */
} loaded_file;

rm_result try_loading(rm_manager *rm, const void *file);

#endif
