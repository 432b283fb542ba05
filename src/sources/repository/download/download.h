/* Bringing one file into the cache, through mirrors, redirects, retries and resuming. Only one thread at a time may
 * drive the downloads of a downloader. */
#ifndef RMI_SOURCES_DOWNLOAD_H
#define RMI_SOURCES_DOWNLOAD_H

#include "sources/repository/download/state.h"

/* NULL without memory. Nothing is sent before the first step. */
rmi_download *rmi_download_start(rmi_downloader *downloader, const rmi_download_desc *desc);
/* Does a bounded amount of work; call it after each rmi_http_run. RM_PENDING until the cache has the file (RM_OK), or
 * every place has failed. */
rm_result rmi_download_step(rmi_download *download);
/* Whether the next step has work to do without waiting for the network. */
bool rmi_download_busy(const rmi_download *download);
/* When, by rmi_now_us, it will try again. 0 unless every place has failed or asked for a pause. */
uint64_t rmi_download_paused_until(const rmi_download *download);
/* May be called at any moment. What has arrived of a listed file stays on disk, to be resumed. NULL is ignored. */
void rmi_download_free(rmi_download *download);

#endif
