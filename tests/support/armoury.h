/* Two small types for the tests of banks, on a fixture's manager.
 *
 * A note's file is words: "+name" is a hard dependency, "?name" an optional one, "~name" a soft one, and "!" makes it
 * corrupt. A weapon's file is its damage, and its type can clone, save and restore. */
#ifndef TESTS_UNIT_ARMOURY_H
#define TESTS_UNIT_ARMOURY_H

#include "support.h"

#define assert_handle(actual, expected) assert_int_equal((actual).bits, (expected).bits)
/* For a call that gives a null handle, bank or group. */
#define assert_refused(call, result)                                                                                   \
    do {                                                                                                               \
        assert_int_equal((call).bits, 0);                                                                              \
        assert_result(rm_last_result(), result);                                                                       \
    } while (0)

#define UNSAVEABLE_DAMAGE 666 /* the save hook refuses it */

typedef struct weapon {
    uint32_t damage;
} weapon;

typedef struct armoury {
    rm_manager *rm;
    rm_type note, weapon;
    rm_bank bank;   /* "levels", of any type */
    rm_group group; /* "caves", in that bank */
} armoury;

/* Registers the types, for the extensions "note" and "wpn", and makes no bank. Neither asserts. */
armoury armoury_types(rm_manager *rm);
armoury armoury_open(rm_manager *rm);

rm_handle forge(const armoury *a, const char *name, uint32_t damage);   /* a unique copy, edited */
rm_handle conjure(const armoury *a, const char *name, uint32_t damage); /* an adopted weapon */
uint32_t damage_of(const armoury *a, rm_handle handle);
/* The members have these names, in this order, with a blank between each two. */
void assert_members(rm_manager *rm, rm_group group, const char *names);

#endif
