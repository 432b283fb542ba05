/* Judges a published site as a player would see it. */
#ifndef TESTS_SUPPORT_PUBLISHED_H
#define TESTS_SUPPORT_PUBLISHED_H

#include "support.h"

#include "base/sha256.h"
#include "sources/repository/site_index.h"

#include <ftw.h>

typedef enum site_client { READS_AS_DECLARED, READS_PATHS, READS_BY_HASH } site_client;

/* Every file that an index lists must be in the site, with its hash. index_path may be an earlier index's. Returns how
 * many it lists. */
static inline size_t assert_site_serves(const char *site, const char *index_path, site_client client)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    char *text, path[RMI_PATH_SIZE], name[RMI_BY_HASH_PATH_SIZE], sha256[RMI_SHA256_HEX];
    size_t size;
    rmi_site_index index;
    assert_ok(rmi_read_whole_file(&allocator, index_path, SIZE_MAX, &text, &size));
    assert_ok(rmi_site_index_parse(&allocator, text, size, &index));
    bool by_hash = client == READS_BY_HASH || (client == READS_AS_DECLARED && index.by_hash);
    size_t count = index.files.count;
    for (size_t i = 0; i < count; i++) {
        const rm_repository_file *file = &index.files.items[i];
        rmi_by_hash_path(file->sha256, name);
        assert_ok(rmi_join_path(path, site, by_hash ? name : file->path));
        char *data = slurp_file(path, &size);
        assert_ok(rmi_sha256_of(data, size, sha256));
        free(data);
        if (strcmp(sha256, file->sha256) != 0)
            fail_msg("%s is not what the index says of %s", path, file->path);
    }
    rmi_site_index_free(&allocator, &index);
    return count;
}

static const char *sought_text;
static size_t files_found;

static inline int count_if_it_has_text(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)position;
    if (kind == FTW_F) {
        char *data = slurp_file(path, NULL);
        files_found += strstr(data, sought_text) != NULL;
        free(data);
    }
    return 0;
}

/* How many files beneath a folder contain a text, which may be "". */
static inline size_t count_files_with(const char *folder, const char *text)
{
    sought_text = text;
    files_found = 0;
    assert_int_equal(nftw(folder, count_if_it_has_text, 16, FTW_PHYS), 0);
    return files_found;
}

/* Turns a site that has just had its first publish into the one that 1.0 would have written. */
static inline void make_site_of_version_1(scratch_folder *disk, const char *site)
{
    char name[64];
    (void)snprintf(name, sizeof name, "%s/" RMI_INDEX_NAME, site);
    char *index = slurp_file(scratch_path(disk, name), NULL), *line = strstr(index, "by-hash\n");
    assert_non_null(line);
    memmove(line, line + strlen("by-hash\n"), strlen(line) - strlen("by-hash\n") + 1);
    scratch_write_text(disk, name, index);
    free(index);
    (void)snprintf(name, sizeof name, "%s/" RMI_BY_HASH_FOLDER, site);
    scratch_remove(disk, name);
    (void)snprintf(name, sizeof name, "%s/.gitattributes", site);
    scratch_remove(disk, name);
}

#endif
