/* The publisher's record of the files that it has put on a site, or is about to, besides those in the index. It tells
 * them from other people's files after an interrupted publish, and dates the old versions that the site still serves.
 * docs/formats/repository-index.md describes the format. */
#ifndef RMI_PIPELINE_SITE_HISTORY_H
#define RMI_PIPELINE_SITE_HISTORY_H

#include "base/array.h"
#include "base/os/file.h"
#include "base/text.h"

#define RMI_HISTORY_NAME RMI_OWN_FOLDER "/published"

/* One content that one path has had. It borrows its strings. */
typedef struct rmi_site_version {
    const char *path, *sha256;
    uint64_t time; /* of the last publish that found it in the index or added it, in seconds since 1970 */
    bool indexed;  /* the site's index lists it; this is not stored */
} rmi_site_version;

typedef RMI_ARRAY(rmi_site_version) rmi_site_versions;

/* Appends the versions in a text of size bytes and a NUL, which is cut up in place and must outlive them.
 * Fails: RM_ERR_CORRUPT, RM_ERR_UNSUPPORTED or RM_ERR_NO_MEMORY; some versions may have been appended. */
rm_result rmi_history_parse(const rm_allocator *allocator, char *text, size_t size, rmi_site_versions *versions);
/* Appends a version's line, and first the header if the text is empty. */
void rmi_history_write(rmi_text *text, const rmi_site_version *version);
/* Drops all but the latest of equal versions, and sorts the rest by path and then from the newest to the oldest. */
void rmi_history_sort(rmi_site_versions *versions);

#endif
