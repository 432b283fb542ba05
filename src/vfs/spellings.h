/* Finding how a source spells a composed name, for sources that compare names byte by byte. */
#ifndef RMI_VFS_SPELLINGS_H
#define RMI_VFS_SPELLINGS_H

#include "vfs/mount.h"

/* The inner names to ask a source for, in order. It points into itself, so do not copy it. */
typedef struct rmi_inner_names {
    const char *names[2];
    size_t count; /* 0 if the name is not under the mount point */
    char buffers[2][RM_MAX_NAME + 1];
} rmi_inner_names;

/* For a composed outer name. Fails with RM_ERR_AMBIGUOUS if the source has it in two spellings, or RM_ERR_NO_MEMORY. */
rm_result rmi_spell(rmi_mount *mount, const char *name, rmi_inner_names *out);

/* Whether a watched folder is to tell of later changes to a name that it is asked for. */
typedef enum rmi_watching { RMI_UNWATCHED, RMI_WATCHED } rmi_watching;

/* The source's find, for a composed outer name. Any other result than RM_ERR_NOT_FOUND means that the mount has the
 * name, since a broken file must not give way in silence to the one that it shadows. */
rm_result rmi_find_in_mount(rmi_mount *mount, const char *name, rmi_watching watching, rm_file_info *info);
/* The same, and if the result is RM_OK, inner->names[0] is the name that the source knows it by. */
rm_result rmi_find_spelt(rmi_mount *mount, const char *name, rmi_watching watching, rmi_inner_names *inner,
                         rm_file_info *info);
/* True also if that cannot be known. */
bool rmi_has_decomposed_names(rmi_mount *mount);

/* To be called when the source's non-ASCII names may have changed. */
void rmi_forget_spellings(rmi_mount *mount);

#endif
