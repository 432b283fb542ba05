/* The layer of what updates and changes do to resident resources. */
#ifndef RMI_LOAD_UPKEEP_H
#define RMI_LOAD_UPKEEP_H

#include "load/step/step.h"

#endif
