/* What the ready-made types share. */
#ifndef RMI_LOADERS_READY_MADE_H
#define RMI_LOADERS_READY_MADE_H

#include <resmgr/load.h>
#include <resmgr/serial.h>
#include <resmgr/type.h>

#define RMI_MANIFEST_KEY "resmgr.manifest" /* attached once rm_register_manifest has succeeded */

/* Registers a type and its loaders, or returns the type of that name that is there. No thread gets the type before it
 * has its loaders, and after a failure the next call carries on. */
rm_type rmi_register_once(rm_manager *rm, const rm_type_desc *desc,
                          rm_result (*register_loaders)(rm_manager *rm, rm_type type));

/* Makes the thread's last error the load's, and returns result. RM_OK is only passed on. */
rm_result rmi_load_outcome(rm_load *load, rm_result result);

/* Allocates and sets the load's data: a struct of head_size bytes, and then, at *body and aligned to 16, body_size
 * more. NULL, with the last error set, without memory. */
void *rmi_load_new_data(rm_load *load, size_t head_size, uint64_t body_size, void **body);

#endif
