/* Puts a glob in canonical form, and finds the folder that it can match in. */
#include "name/glob.h"

#include "name/canonical.h"

rm_result rmi_glob_normalize(const char *glob, char out[RM_MAX_NAME + 1])
{
    return rmi_path_canonicalize("glob", glob ? glob : "**", out);
}

size_t rmi_glob_prefix_length(const char *glob)
{
    size_t length = 0;
    for (size_t i = 0; glob[i] && glob[i] != '*' && glob[i] != '?'; i++) {
        if (glob[i] == '/')
            length = i + 1;
    }
    return length;
}
