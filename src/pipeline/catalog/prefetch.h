/* Downloads files ahead of their use, so that several arrive at once and the wait can be cancelled. */
#ifndef RMI_CATALOG_PREFETCH_H
#define RMI_CATALOG_PREFETCH_H

#include "base/map.h"
#include "pipeline/catalog/progress.h"

#include <resmgr/handle.h>
#include <resmgr/mount.h>

/* Set the manager and zero the rest. */
typedef struct rmi_prefetcher {
    rm_manager *rm;
    rmi_map is_repository; /* the answer for each mount that was asked about */
    bool saw_repository;
} rmi_prefetcher;

void rmi_prefetcher_free(rmi_prefetcher *prefetcher);
bool rmi_prefetcher_is_repository(rmi_prefetcher *prefetcher, rm_mount mount);

/* Starts a download if the name is a repository's, and else leaves *download null. A site with no index lists no
 * names, so a required file that no mount lists is asked for too. Release the handle to cancel. */
rm_result rmi_prefetch_start(rmi_prefetcher *prefetcher, const char *name, bool required, rm_handle *download);
/* Waits until the file is in the cache. It fails as the download did, or with RM_ERR_CANCELLED. */
rm_result rmi_prefetch_wait(rmi_prefetcher *prefetcher, rm_handle download, rmi_progress *progress);

#endif
