/* What the tests of zips and packs share. */
#ifndef TESTS_SUPPORT_ARCHIVES_H
#define TESTS_SUPPORT_ARCHIVES_H

#include "dice.h"
#include "files.h"
#include "zip_builder.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define assert_not_mounted(mount, result, words)                                                                       \
    (assert_result((mount).bits ? RM_OK : rm_last_result(), result), assert_contains(rm_last_message(), words))

/* One way to store files: a zip with one method, or a pack with one codec. */
typedef struct archive_kind {
    const char *name;
    bool is_pack;
    uint16_t method;
    rm_codec codec;
} archive_kind;

/* Those that this build can read, and then one with no name. */
extern const archive_kind archive_kinds[];

/* Replaces path by a rename. */
rm_result write_archive(const archive_kind *kind, const char *path, const rm_memory_file *files, size_t count);

/* For the caller to free: words that compress to about a third, and bytes that don't compress. */
uint8_t *make_prose(size_t size, uint64_t seed);
uint8_t *make_noise(size_t size, uint64_t seed);

/* Reads a file to its end, `step` bytes at a time, or all at once for 0. out is for the caller to free, and holds what
 * was delivered even after a failure. */
rm_result read_in_steps(rm_manager *rm, const char *name, size_t step, byte_buffer *out);
/* Reads it both ways. */
void assert_reads_as(rm_manager *rm, const char *name, const void *data, size_t size);
void assert_unreadable(rm_manager *rm, const char *name, rm_result result, const char *words);

/* Whether RESMGR_LONG_TESTS is set, which asks for what takes minutes. */
bool wants_long_tests(void);

#endif
