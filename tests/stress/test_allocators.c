/* Threads that share an allocator, free each other's blocks, and trim at the same time. */
#include "support.h"

#include "base/os/atomic.h"
#include "dice.h"

#define THREADS 4
#define SLOTS 256
#define STEPS 40000

/* Each block starts with its size, and the rest is filled with that size's low byte. */
typedef struct market {
    rm_allocator allocator;
    rm_free_list *list; /* to trim; or NULL */
    RMI_ATOMIC(size_t *) slots[SLOTS];
    RMI_ATOMIC(size_t) seeds, damaged;
} market;

static void check_and_free(market *shared, size_t *block)
{
    if (!block)
        return;
    const char *fill = (const char *)(block + 1);
    if (*fill != (char)*block || memcmp(fill, fill + 1, *block - sizeof *block - 1) != 0)
        rmi_atomic_fetch_add(&shared->damaged, 1);
    shared->allocator.free(block, *block, shared->allocator.user);
}

static void *trade(void *argument)
{
    market *shared = argument;
    uint64_t seed = rmi_atomic_fetch_add(&shared->seeds, 1);
    for (int step = 0; step < STEPS; step++) {
        size_t size = 16 + roll(&seed, (size_t)16 << roll(&seed, 10));
        size_t *block = shared->allocator.alloc(size, step % 16 ? 16 : 64, shared->allocator.user);
        if (block) {
            memset(block, (int)size, size);
            *block = size;
        }
        check_and_free(shared, rmi_atomic_exchange(&shared->slots[roll(&seed, SLOTS)], block));
        if (shared->list && step % 500 == 0)
            rm_free_list_trim(shared->list);
    }
    return NULL;
}

static void run_market(market *shared)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, trade, shared), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < SLOTS; i++)
        check_and_free(shared, shared->slots[i]);
    assert_int_equal(shared->damaged, 0);
}

static void threads_share_a_free_list_while_it_is_trimmed(void **state)
{
    (void)state;
    rm_free_list *list = rm_free_list_create(NULL);
    run_market(&(market){.allocator = rm_free_list_allocator(list), .list = list});
    rm_free_list_trim(list);
    rm_allocator_stats stats = rm_free_list_stats(list);
    assert_int_equal(stats.allocations, THREADS * STEPS);
    assert_int_equal(stats.used_bytes, 0);
    assert_int_equal(stats.reserved_bytes, 0);
    assert_int_equal(rm_free_list_destroy(list), 0);
}

static void threads_share_a_buddy_allocator_that_merges_back_into_one_block(void **state)
{
    (void)state;
    rm_buddy *buddy = rm_buddy_create(&(rm_buddy_desc){.size = 256 << 10});
    run_market(&(market){.allocator = rm_buddy_allocator(buddy)});
    rm_allocator_stats stats = rm_buddy_stats(buddy);
    assert_int_equal(stats.allocations + stats.failures, THREADS * STEPS);
    assert_int_equal(stats.largest_free, 256 << 10);
    assert_int_equal(rm_buddy_destroy(buddy), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_free_list_while_it_is_trimmed),
        cmocka_unit_test(threads_share_a_buddy_allocator_that_merges_back_into_one_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
