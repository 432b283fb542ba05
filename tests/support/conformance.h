/* The tests that every source must pass, so that a name means the same in a folder and in whatever is shipped.
 *
 *     static rm_mount mount_zip(const conformance_files *files, void *user) { ... }
 *
 *     int main(void)
 *     {
 *         return run_conformance(&(conformance_source){.name = "zip", .mount = mount_zip});
 *     }
 */
#ifndef TESTS_SUPPORT_CONFORMANCE_H
#define TESTS_SUPPORT_CONFORMANCE_H

#include <resmgr/resmgr.h>

/* What to mount, and where. All of it lives until the manager has been destroyed. */
typedef struct conformance_files {
    rm_manager *rm;
    const rm_mount_desc *desc;   /* never NULL */
    const rm_memory_file *files; /* their names are canonical; there may be none */
    size_t count;
    const char *folder;  /* holds the same files on disk, for a source that is made from a folder */
    const char *scratch; /* an empty folder, new for each mount, for an archive or a cache */
} conformance_files;

typedef struct conformance_source {
    const char *name;
    /* Mounts exactly these files. It may use cmocka's assertions. */
    rm_mount (*mount)(const conformance_files *files, void *user);
    /* Optional. Runs after each test, once its manager has been destroyed. */
    void (*clean_up)(void *user);
    /* Names that differ only in case never get into this source: given some, mount returns the null mount, and the last
     * error is RM_ERR_AMBIGUOUS and names both. */
    bool refuses_case_twins;
    bool fallback; /* it ranks below all other mounts */
    void *user;
} conformance_source;

/* Runs the suite as one cmocka group, and returns the number of tests that failed. */
int run_conformance(const conformance_source *source);

#endif
