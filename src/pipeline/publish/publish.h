/* Publishing a folder as a site. The folder is read through a manager of its own, so that its names mean what they
 * would to a game. */
#ifndef RMI_SOURCES_PUBLISH_H
#define RMI_SOURCES_PUBLISH_H

#include "base/array.h"
#include "common/mounted.h"

#include <resmgr/manifest.h>
#include <resmgr/mount.h>
#include <resmgr/publish.h>

/* One file of the site. */
typedef struct rmi_site_file {
    char *source;                /* its name in the folder */
    char *path;                  /* and in the site */
    const rm_manifest *manifest; /* if it is one, in its place */
    bool referred;               /* it is here because a manifest names it, in whatever letter case */
    uint64_t size;
    char sha256[RMI_SHA256_HEX];
} rmi_site_file;

typedef struct rmi_publication {
    rm_manager *rm;
    rm_allocator allocator;
    bool dot_files;
    char site[RMI_PATH_SIZE];     /* its real path */
    char excluded[RMI_PATH_SIZE]; /* the site's name in the folder, with a final '/', if it lies in there */
    RMI_ARRAY(rmi_site_file) files;
    rm_result result; /* of a visit */
} rmi_publication;

/* Fills in files, but for their sizes and hashes, sorted by path. Several may have one path. */
rm_result rmi_publication_plan(rmi_publication *publication);
/* Changes the letter case of the paths to that of what the site has, or else of the first file in each folder. */
rm_result rmi_publication_respell(rmi_publication *publication);
void rmi_site_file_free(const rm_allocator *allocator, rmi_site_file *file);

#endif
