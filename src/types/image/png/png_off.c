/* Stands in for the PNG decoder of the subsystem "fast" in a build without libdeflate. */
#include "types/image/png/png.h"

bool rmi_has_fast_png(void)
{
    return false;
}

rm_result rmi_decode_fast_png(rm_bytes file, rmi_canvas *canvas)
{
    (void)file;
    (void)canvas;
    return rm_fail(RM_ERR_UNSUPPORTED, "the subsystem \"fast\" is not built in; turn on RESMGR_FAST_PNG");
}
