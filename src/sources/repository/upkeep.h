/* Deciding when a repository trims its cache. Only the driver calls these. */
#ifndef RMI_SOURCES_UPKEEP_H
#define RMI_SOURCES_UPKEEP_H

#include "sources/repository/repository.h"

void rmi_upkeep_init(rmi_repository *repository);
/* A file of this size has been left in the cache's folder. */
void rmi_upkeep_count(rmi_repository *repository, uint64_t size);
/* Does one step of a trim, if one is due. True if there is more to do. */
bool rmi_upkeep_step(rmi_repository *repository);
/* When the repository closes: trims to the end if its downloads may have overfilled the cache, and frees the rest. */
void rmi_upkeep_finish(rmi_repository *repository);

#endif
