/* The source functions by which any thread finds, opens and reads a repository's files. */
#ifndef RMI_SOURCES_REPOSITORY_OPEN_H
#define RMI_SOURCES_REPOSITORY_OPEN_H

#include <resmgr/source.h>

/* Fills in find, open, read, close and cancel. Their user pointer is an rmi_repository. */
void rmi_repository_describe_files(rm_source_desc *source);

#endif
