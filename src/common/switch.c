/* A param or a cooker's setting that is on or off. */
#include "common/switch.h"

#include "base/text.h"

#include <resmgr/load.h>

#include <string.h>

rm_result rmi_parse_switch(const char *label, const char *word, bool *on)
{
    if (!word)
        return RM_OK;
    *on = !*word || strcmp(word, "1") == 0 || rmi_compare_folded(word, "true") == 0;
    if (*on || strcmp(word, "0") == 0 || rmi_compare_folded(word, "false") == 0)
        return RM_OK;
    return rm_fail(RM_ERR_ARGUMENT, "%s can't be \"%s\"; use 0 or 1", label, word);
}

rm_result rmi_read_switch_param(rm_load *load, const char *key, bool *on)
{
    if (rmi_parse_switch(key, rm_load_param(load, key), on) != RM_OK)
        return rm_fail(RM_ERR_ARGUMENT, "the param %s", rm_last_message());
    return RM_OK;
}
