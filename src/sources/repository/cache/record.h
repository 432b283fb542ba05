/* The record that describes one file of the download cache. docs/formats/download-cache.md has the format. */
#ifndef RMI_SOURCES_CACHE_RECORD_H
#define RMI_SOURCES_CACHE_RECORD_H

#include "base/sha256.h"
#include "sources/http/response.h"

#define RMI_RECORD_SIZE 16384 /* enough for any record's text, even with every byte escaped */
#define RMI_SITE_SIZE 1024    /* for a site's URL, or a name's own URL; the NUL included */

typedef struct rmi_download_record {
    char site[RMI_SITE_SIZE];
    char name[RM_MAX_NAME + 1]; /* empty for the site's index */
    uint64_t size;
    char sha256[RMI_SHA256_HEX];
    uint64_t checked_ms; /* when a server last sent or confirmed this version, since 1970 */
    rmi_validators validators;
    /* The name's own URL, as in "name(URL)", if the file came from there and no index verified it. Otherwise empty. */
    char url[RMI_SITE_SIZE];
} rmi_download_record;

/* Cuts up text in place; a NUL must follow it. RM_ERR_CORRUPT, or RM_ERR_UNSUPPORTED for a later version. */
rm_result rmi_download_record_parse(char *text, size_t size, rmi_download_record *record);
void rmi_download_record_write(const rmi_download_record *record, rmi_text *out);

#endif
