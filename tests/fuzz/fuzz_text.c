/* The text loader: any bytes give valid UTF-8, and valid UTF-8 stays as it is. */
#include "one_file.h"

#include "base/utf8.h"

#include <string.h>

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("plain\r\ncaf\xc3\xa9\r");
    fuzz_add_seed_text("caf\xe9 \x80");
    fuzz_add_seed_text("\xef\xbb\xbf\xf0\x9f\x98\x80");
    fuzz_add_seed("\xff\xfe\x3d\xd8\x00\xde\n\0", 8);
    fuzz_add_seed("\0\0\xfe\xff\0\1\xf6\0", 8);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_manager *rm = manager_with_input(data, size);
    const rm_text *text = load_input(rm, (rm_request){.type = rm_register_text(rm)});
    FUZZ_CHECK(text && text->chars[text->length] == '\0' && rmi_is_utf8((const uint8_t *)text->chars, text->length));
    if (size > 0 && data[0] != 0xef && rmi_is_utf8(data, size))
        FUZZ_CHECK(text->length == size && memcmp(text->chars, data, size) == 0);

    const rm_text *lines = load_input(rm, (rm_request){.type = rm_register_text(rm), .params = "rm.newlines=lf"});
    FUZZ_CHECK(lines && lines->chars[lines->length] == '\0' && !memchr(lines->chars, '\r', lines->length));
    rm_destroy(rm);
    return 0;
}
