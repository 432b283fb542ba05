/* A manager's list of repositories, by which a mount leads back to its repository. It also counts each one's users. */
#ifndef RMI_SOURCES_REGISTRY_H
#define RMI_SOURCES_REGISTRY_H

#include "sources/repository/repository.h"

/* Adds a new repository with two users: its source, and the caller. False without memory. */
bool rmi_repository_register(rmi_repository *repository);
void rmi_repository_set_mount(rmi_repository *repository, rm_mount mount);
/* The repository behind a mount, with one more user. NULL, with RM_ERR_STALE or RM_ERR_ARGUMENT. */
rmi_repository *rmi_repository_of(rm_manager *rm, rm_mount mount);
/* Removes one user. True if that was the last, and the caller must free the repository. */
bool rmi_repository_remove_user(rmi_repository *repository);
/* Has the manager poll the repository soon. It leaves the last error as it is. */
void rmi_repository_wake(rmi_repository *repository);

#endif
