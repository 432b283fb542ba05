/* What the built-in types share. */
#ifndef RMI_COMMON_BUILTIN_H
#define RMI_COMMON_BUILTIN_H

#include <resmgr/load.h>
#include <resmgr/serial.h>
#include <resmgr/type.h>

/* Registers a built-in type and its loaders, or returns it if an earlier call did. Fails with RM_ERR_EXISTS if the host
 * has a type of that name. No thread gets the type before it has its loaders. If register_loaders fails, the next call
 * runs it again. It runs under a lock, so it must not register another built-in type. */
rm_type rmi_register_once(rm_manager *rm, const rm_type_desc *desc,
                          rm_result (*register_loaders)(rm_manager *rm, rm_type type));

/* Whether rmi_register_once made this type. The name doesn't tell, since a host may call its own type "sound". */
bool rmi_is_builtin(rm_manager *rm, rm_type type);

/* Returns result. If that is a failure, the thread's last message becomes the load's. */
rm_result rmi_load_outcome(rm_load *load, rm_result result);

/* Allocates the load's data and sets it: a struct of head_size bytes, followed by body_size bytes at *body, which is
 * aligned to 16. Returns NULL, with the last error set, if there is no memory. */
void *rmi_load_new_data(rm_load *load, size_t head_size, uint64_t body_size, void **body);

#endif
