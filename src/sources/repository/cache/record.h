/* What the download cache knows of one file. docs/formats/download-cache.md describes the format. */
#ifndef RMI_SOURCES_CACHE_RECORD_H
#define RMI_SOURCES_CACHE_RECORD_H

#include "base/sha256.h"
#include "base/text.h"

#define RMI_RECORD_SIZE 16384 /* holds any record's text, with every byte escaped */
#define RMI_SITE_SIZE 1024    /* of a site's URL, or one that comes with a name; the NUL included */

/* How a server tells a file's versions apart. Either may be empty. */
typedef struct rmi_validators {
    char etag[256];
    char modified[64];
} rmi_validators;

typedef struct rmi_download_record {
    char site[RMI_SITE_SIZE];
    char name[RM_MAX_NAME + 1]; /* empty for the site's index */
    uint64_t size;
    char sha256[RMI_SHA256_HEX];
    uint64_t checked_ms; /* when a server last vouched for it, since 1970 */
    rmi_validators validators;
    char url[RMI_SITE_SIZE]; /* the name's own URL that it came from; empty if it came from the site */
} rmi_download_record;

/* Cuts up text, which a NUL follows. RM_ERR_CORRUPT, or RM_ERR_UNSUPPORTED for a later version. */
rm_result rmi_download_record_parse(char *text, size_t size, rmi_download_record *record);
void rmi_download_record_write(const rmi_download_record *record, rmi_text *out);

/* Copies a text that will go into a request's header. False, leaving out empty, if it is too long or has a control
 * character. */
bool rmi_copy_printable(char *out, size_t capacity, const char *text, size_t length);

#endif
