/* Reports how far a call of the catalog has come, which is also how the host cancels it. */
#ifndef RMI_CATALOG_PROGRESS_H
#define RMI_CATALOG_PROGRESS_H

#include "base/sha256.h"
#include "disk/content.h"

#include <resmgr/stream.h>

typedef struct rmi_progress {
    bool (*callback)(uint64_t done, uint64_t total, void *user); /* may be NULL */
    void *user;
    uint64_t done, total; /* bytes; both are 0 until the copying starts */
} rmi_progress;

/* Calls the callback of an rmi_progress: RM_ERR_CANCELLED if it returns false. */
rm_result rmi_progress_report(void *progress);

/* Content that reports progress at each block. */
typedef struct rmi_watched_content {
    rmi_content content;
    rmi_progress *progress;
    uint64_t counted; /* bytes added to progress->done, so that a second pass adds none */
} rmi_watched_content;

/* The result borrows *watched. */
rmi_content rmi_watch_content(rmi_watched_content *watched, rmi_content content, rmi_progress *progress);

rmi_content rmi_content_of_stream(rm_stream *stream);
/* Fails with RM_ERR_UNSUPPORTED in a build without SHA-256, or as the content's read does. */
rm_result rmi_content_sha256(rmi_content content, char hex[RMI_SHA256_HEX]);

#endif
