/* Linked with test_png.c, this replaces the library's row filters with those of a machine that has no vectors. */
#define RMI_NO_VECTORS
#include "types/image/png/png_filter.c" /* NOLINT(bugprone-suspicious-include) */
