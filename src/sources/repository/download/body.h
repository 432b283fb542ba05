/* A download's bytes. They are hashed and written to a part file as they arrive, and enter the cache only once they
 * have been verified. */
#ifndef RMI_SOURCES_DOWNLOAD_BODY_H
#define RMI_SOURCES_DOWNLOAD_BODY_H

#include "sources/repository/download/state.h"

/* Sets attempt.offset to where the next request can resume. RM_PENDING while it is hashing what is already on disk. */
rm_result rmi_body_prepare(rmi_download *download);
/* For rmi_request_desc.receive. If it refuses the data, the reason is in attempt.refusal. */
bool rmi_body_receive(const void *data, size_t size, void *download);
/* Once the response is complete: verifies the body, and moves it into the cache. RM_PENDING while desc.accept is. */
rm_result rmi_body_finish(rmi_download *download);
/* Throws away what has arrived. */
void rmi_body_discard(rmi_download *download);
/* Like rmi_body_discard, but leaves a part that a later download could resume. */
void rmi_body_close(rmi_download *download);

#endif
