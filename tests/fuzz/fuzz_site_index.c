/* A repository's index: whatever is accepted has only names inside the site, and survives being written again. */
#include "fuzz.h"

#include "sources/repository/site_index.h"

#include <string.h>

#define HASH "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"

static rm_result parse(const rm_allocator *allocator, const void *data, size_t size, rmi_site_index *index)
{
    char *text = rmi_alloc(allocator, size + 1);
    FUZZ_CHECK(text);
    memcpy(text, data, size);
    text[size] = '\0';
    return rmi_site_index_parse(allocator, text, size, index);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rmi_site_index index, again;
    if (parse(&allocator, data, size, &index) != RM_OK)
        return 0;
    rmi_text text = rmi_text_growing(&allocator);
    rmi_site_index_write(index.files.items, index.files.count, &text);
    FUZZ_CHECK(parse(&allocator, text.chars, text.length, &again) == RM_OK);
    FUZZ_CHECK(again.files.count == index.files.count);
    for (size_t i = 0; i < index.files.count; i++) {
        const rm_repository_file *file = &index.files.items[i], *found = NULL;
        FUZZ_CHECK(file->path[0] != '/' && strncmp(file->path, "../", 3) != 0 && !strstr(file->path, "/../"));
        rm_result result = rmi_site_index_find(&again, file->path, &found);
        FUZZ_CHECK(result == RM_ERR_AMBIGUOUS ||
                   (result == RM_OK && found->size == file->size && strcmp(found->sha256, file->sha256) == 0 &&
                    strcmp(found->metadata.author, file->metadata.author) == 0 &&
                    strcmp(found->metadata.version, file->metadata.version) == 0));
    }
    rmi_site_index_free(&allocator, &again);
    rmi_site_index_free(&allocator, &index);
    rmi_text_free(&text);
    return 0;
}

void fuzz_make_seeds(void)
{
    rm_repository_file files[] = {rmi_plain_file("a/100%.png", 3, HASH), rmi_plain_file("B.xml", 0, HASH)};
    files[1].manifest = true;
    files[1].metadata.author = "tab\there";
    char chars[1024];
    rmi_text text = rmi_text_fixed(chars, sizeof chars);
    rmi_site_index_write(files, 2, &text);
    fuzz_add_seed_text(chars);
}
