/* Linked with test_png.c, this replaces the library's row filters and inflater with those of a machine that has no
 * vectors and no libdeflate. */
#define RMI_NO_VECTORS
#include "types/image/png/png_filter.c"         /* NOLINT(bugprone-suspicious-include) */
#include "types/image/png/png_inflater_plain.c" /* NOLINT(bugprone-suspicious-include) */
