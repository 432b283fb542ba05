/* The install record: which files of the user's folder were "brought", which means installed only because a manifest
 * needed them. docs/formats/install-record.md has the format. */
#ifndef RMI_CATALOG_RECORD_H
#define RMI_CATALOG_RECORD_H

#include "base/text.h"
#include "disk/staging.h"

#define RMI_RECORD_NAME RMI_OWN_FOLDER "/brought"

typedef struct rmi_brought_file {
    char *name;
    char *owner;   /* a manifest that needed it, and may since have been replaced by one that doesn't; or NULL */
    uint64_t hash; /* of what was installed: see rmi_content_hash */
    bool has_hash; /* version 1 has neither hashes nor owners */

    /* Not stored: an uninstall's notes. */
    bool edited;
    struct rmi_brought_file *next_of_owner;
} rmi_brought_file;

/* Set the allocator and zero the rest. */
typedef struct rmi_install_record {
    rm_allocator allocator;
    rmi_map files; /* by the name's id */
    bool changed;
} rmi_install_record;

void rmi_install_record_free(rmi_install_record *record);

/* Adds the files of a record's text, which it cuts up in place. A NUL follows the text. */
rm_result rmi_install_record_parse(rmi_install_record *record, char *text, size_t size);
/* Appends the text, in the newest version. */
rm_result rmi_install_record_write(const rmi_install_record *record, rmi_text *text);
/* A folder with no record has an empty one. */
rm_result rmi_install_record_read(rmi_install_record *record, rmi_folder *folder);
/* Stages the record if it has changed. */
rm_result rmi_install_record_stage(const rmi_install_record *record, rmi_staging *staging);

rmi_brought_file *rmi_install_record_find(const rmi_install_record *record, const char *name);
/* Adds a file, or updates it. hash and owner may be NULL, for no change. */
rm_result rmi_install_record_put(rmi_install_record *record, const char *name, const uint64_t *hash, const char *owner);
void rmi_install_record_remove(rmi_install_record *record, const char *name);

#endif
