/* The install record: it holds only names that stay inside the folder, and reads back as it was written. */
#include "fuzz.h"

#include "common/lines.h"
#include "pipeline/catalog/record.h"

#include <stdlib.h>
#include <string.h>

static void check_round_trip(const rmi_install_record *record)
{
    rmi_text text = rmi_text_growing(&record->allocator);
    rmi_install_record again = {.allocator = record->allocator};
    FUZZ_CHECK(rmi_install_record_write(record, &text) == RM_OK);
    FUZZ_CHECK(rmi_install_record_parse(&again, text.chars, text.length) == RM_OK);
    FUZZ_CHECK(again.files.count == record->files.count);
    for (size_t i = 0; i < record->files.capacity; i++) {
        const rmi_brought_file *file = record->files.entries[i].value;
        if (!file)
            continue;
        FUZZ_CHECK(rmi_field_name(file->name) && (!file->owner || rmi_field_name(file->owner)));
        const rmi_brought_file *same = rmi_install_record_find(&again, file->name);
        FUZZ_CHECK(same && same->has_hash == file->has_hash && same->hash == file->hash);
        FUZZ_CHECK(file->owner ? same->owner && strcmp(same->owner, file->owner) == 0 : !same->owner);
    }
    rmi_install_record_free(&again);
    rmi_text_free(&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = calloc(1, size + 1);
    FUZZ_CHECK(text);
    rmi_install_record record = {.allocator = rmi_allocator_or_default(NULL)};
    rm_result result = rmi_install_record_parse(&record, memcpy(text, data, size), size);
    FUZZ_CHECK(result == RM_OK || result == RM_ERR_CORRUPT || result == RM_ERR_UNSUPPORTED);
    check_round_trip(&record);
    rmi_install_record_free(&record);
    free(text);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("resmgr-brought 2\r\nfile\t-\t100%25.txt\r\nfuture\tline\n");
}
