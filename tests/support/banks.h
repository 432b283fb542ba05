/* Two small types for the tests of banks, on a fixture's manager.
 *
 * A note is a node of nodes.h, under the name that the sample of a saved bank uses. A weapon's file is its damage, and
 * its type can clone, save and restore. */
#ifndef TESTS_SUPPORT_BANKS_H
#define TESTS_SUPPORT_BANKS_H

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

typedef struct test_bank {
    rm_manager *rm;
    rm_type note, weapon;
    rm_bank bank;   /* "levels", of any type */
    rm_group group; /* "caves", in that bank */
} test_bank;

/* Registers the types, for the extensions "note" and "wpn", and makes no bank. Neither asserts. */
test_bank register_bank_types(rm_manager *rm);
test_bank open_test_bank(rm_manager *rm);

rm_handle edited_weapon(const test_bank *a, const char *name, uint32_t damage);  /* a unique copy, edited */
rm_handle adopted_weapon(const test_bank *a, const char *name, uint32_t damage); /* an adopted weapon */
uint32_t damage_of(const test_bank *a, rm_handle handle);
/* The members have these names, in this order, with a blank between each two. */
void assert_members(rm_manager *rm, rm_group group, const char *names);

#endif
