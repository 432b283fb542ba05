/* The same model, against the plain C that serves processors with neither SSE2 nor NEON. */
#include "test_name_model.c" /* NOLINT(bugprone-suspicious-include) */
