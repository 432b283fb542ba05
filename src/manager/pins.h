/* The pins that are left when the manager is destroyed. Both calls are made without the lock. */
#ifndef RMI_MANAGER_PINS_H
#define RMI_MANAGER_PINS_H

#include "manager/manager.h"

/* Warns of each, and releases its data. No more can be made afterwards. */
void rmi_close_pins(rm_manager *rm);
/* Frees them. This comes after the last unload, which may still give a closed pin back. */
void rmi_free_pins(rm_manager *rm);

#endif
