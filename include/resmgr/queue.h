/* Queues: finalizing and disposing of a type on a thread other than main, such as the one that owns the GPU.
 *
 *     rm_queue gpu = rm_queue_create(rm);
 *     rm_register_type(rm, &(rm_type_desc){.name = "texture", .finalize = upload, .dispose = drop, .queue = gpu});
 *     while (rendering) // on the render thread
 *         rm_queue_pump(rm, gpu, 1000);
 *
 * For such a type, "main" means the thread of the queue in finalize, dispose and rm_device_lost. Waits on other
 * threads block until the queue is pumped. rm_destroy disposes of what is left on its own caller.
 */
#ifndef RESMGR_QUEUE_H
#define RESMGR_QUEUE_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zero is the main thread's queue. */
typedef struct rm_queue {
    uint32_t bits;
} rm_queue;

#define RM_NO_QUEUE UINT32_MAX /* the bits of a queue that could not be made */

/* Makes a queue, which lives as long as the manager. It has no thread until it is first pumped, so pump it once before
 * its own thread waits for anything.
 * Fails: RM_ERR_LIMIT beyond 7 queues. The bits are then RM_NO_QUEUE, which rm_register_type and rm_queue_pump refuse.
 * Thread: any. */
RM_API rm_queue rm_queue_create(rm_manager *rm);

/* Makes the queue the calling thread's, runs one of its steps if there is one, and more until the time is spent.
 * Fails: RM_ERR_ARGUMENT for main's queue, which rm_update pumps.
 * Thread: any, but not in a load callback; one at a time for each queue. */
RM_API rm_result rm_queue_pump(rm_manager *rm, rm_queue queue, uint32_t time_us);

#ifdef __cplusplus
}
#endif
#endif
