/* The library's version, when compiling and when running.
 *
 *     if (strcmp(rm_version(), RM_VERSION_STRING) != 0)
 *         printf("built with libresmgr %s, running with %s\n", RM_VERSION_STRING, rm_version());
 */
#ifndef RESMGR_VERSION_H
#define RESMGR_VERSION_H

#include <resmgr/basics.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RM_VERSION_MAJOR 2
#define RM_VERSION_MINOR 0
#define RM_VERSION_PATCH 0
#define RM_VERSION_STRING "2.0.0"

/* The RM_VERSION_STRING that the library was built with, as a static string.
 * Fails: never.
 * Thread: any. */
RM_API const char *rm_version(void);

#ifdef __cplusplus
}
#endif
#endif
