/* Listing a repository's files. Any thread may call these, without the lock. */
#ifndef RMI_SOURCES_REPOSITORY_LIST_H
#define RMI_SOURCES_REPOSITORY_LIST_H

#include "sources/repository/repository.h"

/* The source's list: the names that can be opened without a URL of their own. */
rm_result rmi_repository_list_names(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                                    void *context, void *repository);
/* As rm_list_repository describes. */
rm_result rmi_repository_list_files(rmi_repository *repository,
                                    bool (*visit)(const rm_repository_file *file, void *user), void *user);

#endif
