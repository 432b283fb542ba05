/* The version that the library was built as. */
#include <resmgr/version.h>

const char *rm_version(void)
{
    return RM_VERSION_STRING;
}
