/* The text loader: any bytes give an error or valid UTF-8, and valid UTF-8 stays as it is. */
#include "one_file.h"

#include "base/utf8.h"
#include "base/wrong_content.h"

#include <string.h>

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("plain\r\ncaf\xc3\xa9\r");
    fuzz_add_seed_text("caf\xe9 \x80");
    fuzz_add_seed_text("\xef\xbb\xbf\xf0\x9f\x98\x80");
    fuzz_add_seed("\xff\xfe\x3d\xd8\x00\xde\n\0", 8);
    fuzz_add_seed("\0\0\xfe\xff\0\1\xf6\0", 8);
}

static const rm_text *load_text(rm_manager *rm, const char *params)
{
    const rm_text *text = load_input(rm, (rm_request){.type = rm_register_text(rm), .params = params});
    FUZZ_CHECK(!text || (text->chars[text->length] == '\0' && rmi_is_utf8((const uint8_t *)text->chars, text->length)));
    return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_manager *rm = manager_with_input(data, size);
    const rm_text *text = load_text(rm, NULL);
    bool plain = size > 0 && data[0] != 0xef && rmi_is_utf8(data, size) && !memchr(data, 0, size);
    if (plain && !rmi_is_lfs_pointer((rm_bytes){data, size}))
        FUZZ_CHECK(text && text->length == size && memcmp(text->chars, data, size) == 0);

    const rm_text *lines = load_text(rm, "rm.newlines=lf");
    FUZZ_CHECK(!lines == !text && (!lines || !memchr(lines->chars, '\r', lines->length)));

    static const char *const params[] = {"rm.encoding=CP1252",  "rm.encoding=CP932",    "rm.encoding=CP1258",
                                         "rm.encoding=GB18030", "rm.encoding=UTF-16BE", "rm.encoding=UTF-32LE",
                                         "rm.encoding=EUC-JP",  "rm.encoding=UTF-8",    "rm.encoding=CP1255"};
    const rm_text *declared = load_text(rm, params[size % (sizeof params / sizeof *params)]);
    FUZZ_CHECK(!declared || declared->length <= 3 * size);
    rm_destroy(rm);
    return 0;
}
