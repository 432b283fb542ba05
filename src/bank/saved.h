/* The file format of saved banks, which docs/formats/saved-bank.md describes. Failures set the last error. */
#ifndef RMI_BANK_SAVED_H
#define RMI_BANK_SAVED_H

#include "bank/group.h"

#include <resmgr/serial.h>

#define RMI_BANK_MAGIC "RMBANK\r\n"
#define RMI_BANK_MAGIC_SIZE 8
#define RMI_BANK_VERSION 1
#define RMI_BANK_SIZE_OFFSET 12 /* of the file's size, after the magic and the version */
#define RMI_BANK_CHECKSUM_SIZE 8

typedef enum rmi_saved_kind { RMI_SAVED_SHARED, RMI_SAVED_UNIQUE, RMI_SAVED_ADOPTED } rmi_saved_kind;

/* ---- Reading. None of it needs a manager. All strings and bytes point into the file's bytes. ---- */

typedef struct rmi_saved_resource {
    rmi_saved_kind kind;
    const char *type, *name, *urls, *params, *mimetype, *subsystem, *part; /* "" for none */
    rm_id own_id;
    rm_bytes contents; /* unless it is shared */
} rmi_saved_resource;

typedef struct rmi_saved_group {
    const char *name;
    int priority;
    rm_bytes members; /* a u32 for each: its place among the resources */
} rmi_saved_group;

typedef struct rmi_saved_bank {
    const char *name, *type; /* the type is "" for any */
    RMI_ARRAY(rmi_saved_resource) resources;
    RMI_ARRAY(rmi_saved_group) groups;
} rmi_saved_bank;

/* Checks all that can be checked without a manager. The bank starts zeroed, and is to be freed even on failure. */
rm_result rmi_saved_bank_parse(const rm_allocator *allocator, rm_bytes file, rmi_saved_bank *bank);
void rmi_saved_bank_free(const rm_allocator *allocator, rmi_saved_bank *bank);
rm_result rmi_saved_key(const rmi_saved_resource *resource, rm_type type, rmi_key *key);

/* ---- Writing: take a snapshot, add the contents of each kept version in order, then seal it. ---- */

typedef struct rmi_kept_version {
    rmi_version *version;
    const void *data;
    rm_handle handle; /* of its resource, for messages */
} rmi_kept_version;

typedef struct rmi_bank_image {
    rm_writer file;
    RMI_ARRAY(rmi_kept_version) kept; /* of the unique and adopted members; each is pinned */
} rmi_bank_image;

/* Whether a resource's data is saved, and not just the request for it. */
static inline bool rmi_is_saved_whole(const rmi_resource *resource)
{
    return (rmi_record_of(resource)->flags & (RMI_UNIQUE | RMI_ADOPTED)) != 0;
}

/* These two need the lock. The image starts zeroed, and is to be freed even on failure. A snapshot gives RM_PENDING,
 * and sets no error, if it has to wait for members that are still loading. */
rm_result rmi_bank_snapshot(rmi_store *store, const rmi_bank *bank, rmi_bank_image *image);
void rmi_bank_image_free(rmi_store *store, rmi_bank_image *image);

void rmi_bank_image_add_contents(rmi_bank_image *image, rm_bytes contents);
rm_result rmi_bank_image_seal(rmi_bank_image *image);

#endif
