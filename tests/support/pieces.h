/* A type for tests of inspection and tracing. A piece's file is a list of words: "+name" is a hard dependency, "?name"
 * an optional one, "~name" a soft one, "<name" a side file, and "=name" a dependency whose data it reads. */
#ifndef TESTS_SUPPORT_PIECES_H
#define TESTS_SUPPORT_PIECES_H

#include "support.h"

#define PIECE_BYTES 1000

/* Registers the type, which has a finalize step, with the fixture in *state. Writes each "name=text" up to a NULL. */
fixture *with_pieces(void **state, ...);
rm_type piece_type(rm_manager *rm);
/* Acquires a piece, which must load. */
rm_handle hold_piece(rm_manager *rm, const char *name);

#endif
