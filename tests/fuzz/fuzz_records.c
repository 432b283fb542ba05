/* The download cache's records. */
#include "fuzz.h"

#include "sources/repository/cache/record.h"

#include <stdlib.h>
#include <string.h>

/* Whatever is accepted is safe in a path and a header, and survives being written. */
static void check_cache_record(const uint8_t *data, size_t size)
{
    char *copy = calloc(1, size + 1);
    FUZZ_CHECK(copy);
    rmi_download_record record, again;
    rm_result result = rmi_download_record_parse(memcpy(copy, data, size), size, &record);
    free(copy);
    if (result != RM_OK)
        return;
    FUZZ_CHECK(strspn(record.sha256, "0123456789abcdef") == 64);
    FUZZ_CHECK(!strpbrk(record.validators.etag, "\r\n") && !strpbrk(record.validators.modified, "\r\n"));

    char chars[RMI_RECORD_SIZE];
    rmi_text text = rmi_text_fixed(chars, sizeof chars);
    rmi_download_record_write(&record, &text);
    FUZZ_CHECK(!text.cut && rmi_download_record_parse(chars, text.length, &again) == RM_OK);
    FUZZ_CHECK(again.size == record.size && again.checked_ms == record.checked_ms);
    FUZZ_CHECK(strcmp(again.name, record.name) == 0 && strcmp(again.url, record.url) == 0 &&
               strcmp(again.validators.etag, record.validators.etag) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check_cache_record(data, size);
    return 0;
}

void fuzz_make_seeds(void)
{
    rmi_download_record record = {.site = "http://localhost/",
                                  .name = "maps/100%.xml",
                                  .validators = {"\"5f-3\"", "Thu, 01 Jan 1970 00:00:00 GMT"},
                                  .url = "http://localhost/a%20b"};
    FUZZ_CHECK(rmi_sha256_of("", 0, record.sha256) == RM_OK);
    char chars[RMI_RECORD_SIZE];
    rmi_text text = rmi_text_fixed(chars, sizeof chars);
    rmi_download_record_write(&record, &text);
    fuzz_add_seed_text(chars);
}
