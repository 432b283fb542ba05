/* The earlier name of bytes.h, which the image readers still include. */
#include "base/bytes.h"
