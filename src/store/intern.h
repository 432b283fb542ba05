/* Interned names, which rm_acquire_id finds by their ids. */
#ifndef RMI_STORE_INTERN_H
#define RMI_STORE_INTERN_H

#include "store/store.h"

/* As rm_intern. */
rm_id rmi_intern(rmi_store *store, const char *name);
/* The text that was interned, URLs included. It lives as long as the store. Fails with RM_ERR_NOT_FOUND. */
const char *rmi_interned_name(rmi_store *store, rm_id id);
void rmi_interned_names_free(rmi_store *store);

#endif
