/* Making, finding and destroying banks and groups. group.h has their structures. */
#ifndef RMI_BANK_BANK_H
#define RMI_BANK_BANK_H

#include "bank/group.h"

/* banks starts zeroed. Freeing it destroys the banks that are left. */
void rmi_banks_init(rmi_banks *banks, rmi_store *store);
void rmi_banks_free(rmi_banks *banks);

rmi_bank *rmi_bank_create(rmi_banks *banks, const char *name, rm_type type);
rmi_bank *rmi_bank_find(rmi_banks *banks, const char *name);
/* Fails with RM_ERR_STALE, as rmi_group_check does. */
rmi_bank *rmi_bank_check(rmi_banks *banks, rm_bank handle);

rmi_group *rmi_group_create(rmi_banks *banks, rmi_bank *bank, const char *name);
rmi_group *rmi_group_find(rmi_bank *bank, const char *name);
rmi_group *rmi_group_check(rmi_banks *banks, rm_group handle);
void rmi_group_set_recording(rmi_banks *banks, rmi_group *group, bool on);

/* Each makes the handles stale at once, and releases the first thousand members. The store's review releases the rest.
 */
void rmi_bank_destroy(rmi_banks *banks, rmi_bank *bank);
void rmi_group_destroy(rmi_banks *banks, rmi_group *group);

#endif
