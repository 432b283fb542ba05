/* Opus includes this part of Microsoft's <intrin.h>. */
#include <intrin.h>
