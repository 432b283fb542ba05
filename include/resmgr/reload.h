/* Reloads: new data on the same handle, and keeping old data alive meanwhile.
 *
 *     if (rm_revision(rm, shader) != seen)
 *         rebuild_pipeline(rm_get(rm, shader));
 *
 * A watched file that changes, a mount and a new target for a virtual all reload as rm_reload does. A failed resource
 * holds nothing, but is retried when a file changes that it or its dependencies tried, however deep.
 */
#ifndef RESMGR_RELOAD_H
#define RESMGR_RELOAD_H

#include <resmgr/handle.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_pin rm_pin;

/* Loads a resource again in the background. Its dependants then reload once each, in order, and all become visible
 * together, inside rm_update. A ready resource stays RM_OK meanwhile; if the reload fails, the old data stays,
 * rm_message says why and RM_EVENT_FAILED is sent. A failed resource becomes RM_PENDING.
 * Fails: RM_ERR_STALE, or RM_ERR_UNSUPPORTED for adopted data.
 * Thread: any. */
RM_API rm_result rm_reload(rm_manager *rm, rm_handle handle);

/* rm_reload for every referenced resource of a type, or of RM_ANY_TYPE, except unique and adopted ones. Beyond 512 of
 * them, those that don't depend on each other may become visible in different updates.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_reload_type(rm_manager *rm, rm_type type);

/* A number that grows each time rm_get's answer changes. Takes no lock.
 * Fails: RM_ERR_STALE, with 0.
 * Thread: any. */
RM_API uint32_t rm_revision(rm_manager *rm, rm_handle handle);

/* Keeps the current data alive through reloads and releases, for a thread with its own pace, such as a mixer, and
 * stores it in *data. The caller gives the pin to rm_unpin. Only rm_device_lost and rm_destroy end it sooner.
 * Fails: with the resource's status unless it is ready; *data is then NULL.
 * Thread: any. */
RM_API rm_pin *rm_pin_data(rm_manager *rm, rm_handle handle, const void **data);

/* Gives a pin back. It never runs an unload or a dispose itself. NULL is ignored.
 * Fails: never.
 * Thread: any. */
RM_API void rm_unpin(rm_pin *pin);

/* Says that the finalized data of a type, or of RM_ANY_TYPE, is gone, as with a lost GL context. Before it returns,
 * dispose is called with device_lost set, for live and replaced data, whatever pins and rm_load_get promised. The
 * type's placeholders are cleared, since they died too, and its adopted resources fail with RM_ERR_DEVICE_LOST. The
 * others load again on the same handles. RM_ANY_TYPE means every type with a finalize on the caller's queue.
 * Fails: only in the usual ways.
 * Thread: main, or that of the type's queue. */
RM_API rm_result rm_device_lost(rm_manager *rm, rm_type type);

#ifdef __cplusplus
}
#endif
#endif
