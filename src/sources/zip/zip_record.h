/* One record of a zip's central directory, and the entry that it describes. */
#ifndef RMI_SOURCES_ZIP_RECORD_H
#define RMI_SOURCES_ZIP_RECORD_H

#include "sources/archive/archive.h"

#define RMI_ZIP_LOCAL_SIGNATURE 0x04034B50u
#define RMI_ZIP_LOCAL_SIZE 30 /* of a local header's fixed part */
#define RMI_ZIP_CENTRAL_SIGNATURE 0x02014B50u
#define RMI_ZIP_CENTRAL_SIZE 46 /* of a record's fixed part */

/* A stored name may be a little longer than its canonical form, and each byte may become three in UTF-8. */
#define RMI_ZIP_MAX_STORED_NAME (RM_MAX_NAME + 64)
#define RMI_ZIP_NAME_SIZE (3 * RMI_ZIP_MAX_STORED_NAME + 1)

typedef struct rmi_zip_entry {
    uint64_t header; /* the offset of its local header */
    uint64_t stored_size, size;
    uint32_t crc;
    uint32_t name;     /* the offset of its name among the index's names */
    uint32_t modified; /* seconds since 1970, or 0 */
    uint16_t method;
    uint16_t name_length : 12;
    uint16_t encrypted : 1;
    uint16_t transcoded : 1; /* its stored name is not UTF-8 */
    uint16_t ambiguous : 1;  /* another name differs only in letter case */
    uint16_t replaced : 1;   /* a later entry has the same name */
} rmi_zip_entry;

_Static_assert(RMI_ZIP_NAME_SIZE <= 1 << 12, "name_length is too narrow");

typedef enum rmi_zip_kind { RMI_ZIP_FILE, RMI_ZIP_FOLDER, RMI_ZIP_SKIPPED } rmi_zip_kind;

/* The size of a whole record, read from its fixed part. */
size_t rmi_zip_record_size(const uint8_t *record);
/* Fills in the entry, except for entry->name, and writes the name in UTF-8. `encoding` is as in rm_mount_desc. For
 * RMI_ZIP_SKIPPED, the last error says why. */
rmi_zip_kind rmi_zip_parse_record(rm_bytes bytes, const char *encoding, rmi_zip_entry *entry,
                                  char name[RMI_ZIP_NAME_SIZE]);
/* Makes that name canonical, in place. False if the entry must be skipped; the last error says why. */
bool rmi_zip_normalize_name(rmi_zip_entry *entry, char *name);
rm_result rmi_zip_check_crc(const rmi_zip_entry *entry, uint32_t crc);

#endif
