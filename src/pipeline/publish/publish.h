/* The steps of rm_publish, in the order that they run. The folder is read through a private manager, so that its names
 * mean what they would to a game. Only the last step changes what the site serves. */
#ifndef RMI_PIPELINE_PUBLISH_H
#define RMI_PIPELINE_PUBLISH_H

#include "base/sha256.h"
#include "pipeline/inputs.h"
#include "pipeline/publish/site_history.h"
#include "sources/repository/signing/index_signature.h"
#include "sources/repository/site_index.h"

#include <resmgr/mount.h>
#include <resmgr/publish.h>

/* Without this, Git's core.autocrlf changes the line ends, and so the hashes, of a site that is committed. */
#define RMI_GIT_ATTRIBUTES_NAME ".gitattributes"
#define RMI_GIT_ATTRIBUTES "# Written by resmgr publish: the index has a hash of each file's exact bytes.\n* -text\n"

/* When a file goes to its path in the site. */
typedef enum rmi_placement {
    RMI_PLACED_ALREADY = 0,
    RMI_PLACE_BEFORE_INDEX, /* the path is free */
    RMI_PLACE_AFTER_INDEX   /* it takes the place of something that the old index may list */
} rmi_placement;

typedef struct rmi_site_file {
    char *source;                /* its name in the folder */
    char *path;                  /* its name in the site */
    const rm_manifest *manifest; /* NULL unless it is a manifest, and path is its place */
    bool referred;               /* path is how a manifest spells it, which may differ in letter case from source */
    uint64_t size;
    char sha256[RMI_SHA256_HEX];
    rmi_placement placement;
} rmi_site_file;

typedef struct rmi_publication {
    const rm_publish_desc *desc;
    rm_manager *rm;
    rmi_input_log log;
    rm_allocator allocator;
    rmi_private_key key;                             /* if desc has one */
    char folder[RMI_PATH_SIZE], site[RMI_PATH_SIZE]; /* real paths */
    RMI_ARRAY(rmi_site_file) files;                  /* sorted by path, ignoring letter case */
    uint64_t steps_done; /* for progress: each file is hashed, compared with the site, and staged */
    bool committing;     /* the site is being changed, so it is too late to cancel */

    /* From rmi_publication_compare. */
    uint64_t now;
    rmi_site_index old_index;
    bool was_signed; /* the old index was; the next two are then set */
    uint64_t old_serial;
    char old_body_sha256[RMI_SHA256_HEX]; /* of its text before the serial */
    char *history_text;
    size_t history_size;
    rmi_site_versions known;           /* those of the history and of the old index, as rmi_history_sort leaves them */
    RMI_ARRAY(const char *) withdrawn; /* the paths to delete, sorted like files */
} rmi_publication;

/* ---- publish_files.c: helpers of all steps ---- */

void rmi_site_file_free(const rm_allocator *allocator, rmi_site_file *file);
/* The file with a path, in any letter case, or NULL. */
const rmi_site_file *rmi_publication_find(const rmi_publication *publication, const char *path);
/* Calls the host's progress callback: RM_ERR_CANCELLED if that says to stop. */
rm_result rmi_publication_poll(const rmi_publication *publication);
/* These two hash a file of the folder or of the site, and also write it to copy unless that is NULL. */
rm_result rmi_read_source(const rmi_publication *publication, const char *name, rmi_output *copy, uint64_t *size,
                          char sha256[RMI_SHA256_HEX]);
rm_result rmi_read_site_file(const rmi_publication *publication, const char *name, rmi_output *copy,
                             char sha256[RMI_SHA256_HEX]);
/* Whether the site has a file with this name and hash. A file that is missing is no failure. */
rm_result rmi_site_holds(const rmi_publication *publication, const char *name, const char *sha256, bool *holds);

/* ---- The steps ---- */

/* publish_plan.c: fills in files, one for each path, with their sizes and hashes. */
rm_result rmi_publication_plan(rmi_publication *publication);
/* publish_spelling.c: gives each path the letter case that the site has for it, or else that of the first file in each
 * folder. */
rm_result rmi_publication_respell(rmi_publication *publication);
/* publish_compare.c: decides each file's placement and what is withdrawn. It fails if that would lose a file. */
rm_result rmi_publication_compare(rmi_publication *publication);
/* publish_commit.c: changes the site, so that it ends with this text as its index. */
rm_result rmi_publication_commit(rmi_publication *publication, const rmi_text *index);

#endif
