/* Making a repository from its desc, and freeing it. */
#ifndef RMI_SOURCES_REPOSITORY_LIFETIME_H
#define RMI_SOURCES_REPOSITORY_LIFETIME_H

#include "sources/repository/repository.h"

#include <resmgr/repository.h>

/* A registered repository with two users: its source, and the caller. NULL after an error. */
rmi_repository *rmi_repository_create(rm_manager *rm, const rm_repository_desc *desc);
/* Removes one user, and frees the repository after the last. It is also the source's destroy. */
void rmi_repository_release(void *repository);

#endif
