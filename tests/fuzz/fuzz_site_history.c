/* A site's history: whatever is accepted has only names inside the site, and survives being written again. */
#include "fuzz.h"

#include "pipeline/publish/site_history.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    char *chars = calloc(size + 1, 1);
    FUZZ_CHECK(chars);
    memcpy(chars, data, size);
    rmi_site_versions versions = {0}, again = {0};
    (void)rmi_history_parse(&allocator, chars, size, &versions); /* the lines before a damaged one are used too */
    rmi_history_sort(&versions);
    rmi_text text = rmi_text_growing(&allocator);
    for (size_t i = 0; i < versions.count; i++)
        rmi_history_write(&text, &versions.items[i]);
    FUZZ_CHECK(versions.count == 0 || rmi_history_parse(&allocator, text.chars, text.length, &again) == RM_OK);
    FUZZ_CHECK(again.count == versions.count);
    for (size_t i = 0; i < again.count; i++) {
        const rmi_site_version *a = &versions.items[i], *b = &again.items[i];
        FUZZ_CHECK(a->path[0] != '/' && strncmp(a->path, "../", 3) != 0 && !strstr(a->path, "/../"));
        FUZZ_CHECK(strcmp(a->path, b->path) == 0 && strcmp(a->sha256, b->sha256) == 0 && a->time == b->time);
    }
    rmi_text_free(&text);
    RMI_ARRAY_FREE(&allocator, &again);
    RMI_ARRAY_FREE(&allocator, &versions);
    free(chars);
    return 0;
}

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("resmgr-published 1\n"
                       "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\t1700000000\ta/100%25.png\n"
                       "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\t1700000001\tA/100%25.png\n");
}
