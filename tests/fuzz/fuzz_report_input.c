/* The check of the JSON that `resmgr report` is given. */
#include "fuzz.h"

#include "cli/report/report.h"

#include <stdbool.h>

void fuzz_make_seeds(void)
{
    fuzz_add_seed_text("{ \"a\": [-0.5e+3, true, null, \"\\u00e9\\n<\", {}], \"resmgr_snapshot\": 1 }");
}

/* The page is safe only if what is accepted has no NUL, and every '<' in a string, with no backslash before it. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cli_report_kind kind = CLI_REPORT_KINDS;
    if (cli_identify_input(size ? (const char *)data : "", size, &kind) != RM_OK)
        return 0;
    FUZZ_CHECK(kind < CLI_REPORT_KINDS);
    bool in_string = false, escaped = false;
    for (size_t i = 0; i < size; i++) {
        FUZZ_CHECK(data[i] != '\0' && (data[i] != '<' || (in_string && !escaped)));
        in_string ^= data[i] == '"' && !escaped;
        escaped = data[i] == '\\' && !escaped;
    }
    FUZZ_CHECK(!in_string);
    return 0;
}
