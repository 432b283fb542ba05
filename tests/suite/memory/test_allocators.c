/* The free list and the buddy allocator, and a model that both are held to. */
#include "support.h"

#include "dice.h"
#include "memory/poison.h"

#define SLOTS 200
#define STEPS 30000
#define UNIT 32
#define ARENA_UNITS 1500 /* no power of two */

typedef struct live_block {
    char *start;
    size_t size;
} live_block;

/* The blocks in use, each filled with its slot's number, and the statistics that follow from them. */
typedef struct model {
    rm_allocator allocator;
    live_block slots[SLOTS];
    rm_allocator_stats stats;
} model;

static bool model_alloc(model *m, size_t slot, size_t size, size_t align)
{
    char *start = m->allocator.alloc(size, align, m->allocator.user);
    m->stats.failures += !start;
    if (!start)
        return false;
    assert_int_equal((uintptr_t)start % (align < 16 ? 16 : align), 0);
    for (const live_block *other = m->slots; other < m->slots + SLOTS; other++) {
        if (other->start && start < other->start + other->size && other->start < start + size)
            fail_msg("two blocks overlap");
    }
    m->slots[slot] = (live_block){memset(start, (int)slot, size), size};
    m->stats.allocations++;
    m->stats.blocks++;
    m->stats.used_bytes += size;
    if (m->stats.peak_bytes < m->stats.used_bytes)
        m->stats.peak_bytes = m->stats.used_bytes;
    return true;
}

static void model_free(model *m, size_t slot)
{
    live_block block = m->slots[slot];
    if (!block.start)
        return;
    assert_true(block.start[0] == (char)slot && memcmp(block.start, block.start + 1, block.size - 1) == 0);
    m->allocator.free(block.start, block.size, m->allocator.user);
    m->slots[slot] = (live_block){0};
    m->stats.blocks--;
    m->stats.used_bytes -= block.size;
}

static void model_free_all(model *m)
{
    for (size_t slot = 0; slot < SLOTS; slot++)
        model_free(m, slot);
}

static void assert_counts_agree(const model *m, rm_allocator_stats stats)
{
    assert_int_equal(stats.blocks, m->stats.blocks);
    assert_int_equal(stats.used_bytes, m->stats.used_bytes);
    assert_int_equal(stats.peak_bytes, m->stats.peak_bytes);
    assert_int_equal(stats.allocations, m->stats.allocations);
    assert_int_equal(stats.failures, m->stats.failures);
    assert_true(stats.used_bytes + stats.free_bytes <= stats.reserved_bytes);
}

static size_t roll_size(uint64_t *seed)
{
    return 1 + roll(seed, (size_t)16 << roll(seed, 10));
}

static size_t roll_align(uint64_t *seed)
{
    return (size_t)1 << roll(seed, roll(seed, 8) ? 5 : 13);
}

static void the_free_list_agrees_with_the_model(void **state)
{
    (void)state;
    counting_allocator memory;
    rm_allocator parent = counting_allocator_init(&memory);
    rm_free_list *list = rm_free_list_create(&parent);
    size_t own_bytes = counting_allocator_counts(&memory).live_bytes;
    model m = {.allocator = rm_free_list_allocator(list)};
    uint64_t seed = 5;
    for (int step = 0; step < STEPS; step++) {
        size_t slot = roll(&seed, SLOTS), size = roll_size(&seed), align = roll_align(&seed);
        size_t refused = counting_allocator_counts(&memory).refused;
        model_free(&m, slot);
        if (!model_alloc(&m, slot, size, align))
            assert_true(counting_allocator_counts(&memory).refused > refused);
        if (step % 500 == 0)
            counting_allocator_refuse(&memory, 3, 2);
        if (step % 700 == 0)
            rm_free_list_trim(list);
        rm_allocator_stats stats = rm_free_list_stats(list);
        assert_counts_agree(&m, stats);
        assert_int_equal(own_bytes + stats.reserved_bytes, counting_allocator_counts(&memory).live_bytes);
    }
    assert_true(m.stats.failures > 0);
    model_free_all(&m);
    size_t reserved = rm_free_list_stats(list).reserved_bytes;
    assert_int_equal(rm_free_list_trim(list), reserved);
    assert_int_equal(rm_free_list_stats(list).free_bytes, 0);
    assert_int_equal(rm_free_list_destroy(list), 0);
    assert_all_freed(&memory);
}

static size_t units_for(size_t size)
{
    size_t units = 1;
    while (units * UNIT < size)
        units *= 2;
    return units;
}

/* If every free buddy has been merged, the largest free block is the largest aligned run of unused units. */
static rm_allocator_stats free_space_of(const model *m, const char *arena)
{
    char used[ARENA_UNITS] = {0};
    rm_allocator_stats space = {.free_bytes = sizeof used * UNIT};
    for (const live_block *block = m->slots; block < m->slots + SLOTS; block++) {
        if (!block->start)
            continue;
        assert_in_range(block->start - arena, 0, (ARENA_UNITS - units_for(block->size)) * UNIT);
        memset(used + (block->start - arena) / UNIT, 1, units_for(block->size));
        space.free_bytes -= units_for(block->size) * UNIT;
    }
    for (size_t run = 1024; run > 0 && !space.largest_free; run /= 2) {
        for (size_t at = 0; at + run <= ARENA_UNITS; at += run) {
            if (!memchr(used + at, 1, run))
                space.largest_free = run * UNIT;
        }
    }
    return space;
}

static void the_buddy_allocator_agrees_with_the_model_and_fails_only_when_it_must(void **state)
{
    (void)state;
    static _Alignas(4096) char arena[ARENA_UNITS * UNIT + 7];
    rm_buddy *buddy = rm_buddy_create(&(rm_buddy_desc){.memory = arena, .size = sizeof arena});
    model m = {.allocator = rm_buddy_allocator(buddy)};
    uint64_t seed = 6;
    for (int step = 0; step < STEPS / 3; step++) {
        size_t slot = roll(&seed, SLOTS), size = roll_size(&seed), align = roll_align(&seed);
        model_free(&m, slot);
        if (step % 1000 == 0)
            model_free_all(&m);
        rm_allocator_stats stats = rm_buddy_stats(buddy), space = free_space_of(&m, arena);
        assert_counts_agree(&m, stats);
        assert_int_equal(stats.free_bytes, space.free_bytes);
        assert_int_equal(stats.largest_free, space.largest_free);
        assert_int_equal(model_alloc(&m, slot, size, align), size <= space.largest_free && align <= space.largest_free);
    }
    assert_in_range(m.stats.failures, 100, m.stats.allocations);
    assert_int_equal(rm_buddy_destroy(buddy), m.stats.blocks);
    memset(arena, 0, sizeof arena); /* the caller's again, and not poisoned */
}

static void a_whole_buddy_block_can_be_one_allocation(void **state)
{
    (void)state;
    rm_buddy *buddy = rm_buddy_create(&(rm_buddy_desc){.size = 1 << 16, .min_block = 16});
    model m = {.allocator = rm_buddy_allocator(buddy)};
    assert_false(model_alloc(&m, 0, SIZE_MAX, 16));
    assert_true(model_alloc(&m, 0, 1 << 16, 4096));
    assert_false(model_alloc(&m, 1, 1, 16));
    assert_int_equal(rm_buddy_destroy(buddy), 1);
}

static void a_misaligned_buddy_block_is_used_from_its_first_multiple_of_64(void **state)
{
    (void)state;
    static _Alignas(128) char arena[256];
    rm_buddy *buddy = rm_buddy_create(&(rm_buddy_desc){.memory = arena + 1, .size = 255});
    model m = {.allocator = rm_buddy_allocator(buddy)};
    assert_int_equal(rm_buddy_stats(buddy).reserved_bytes, 192);
    assert_false(model_alloc(&m, 0, 16, 128));
    assert_true(model_alloc(&m, 0, 128, 64));
    assert_ptr_equal(m.slots[0].start, arena + 64);
    rm_buddy_destroy(buddy);
}

static void an_allocator_that_cannot_be_made_says_why_and_leaks_nothing(void **state)
{
    (void)state;
    assert_null(rm_buddy_create(NULL));
    assert_contains(rm_last_message(), "size");
    assert_null(rm_buddy_create(&(rm_buddy_desc){.size = 4096, .min_block = 48}));
    assert_contains(rm_last_message(), "power of two");
    counting_allocator memory;
    rm_allocator parent = counting_allocator_init(&memory);
    for (size_t allowed = 0; allowed < 3; allowed++) {
        counting_allocator_refuse(&memory, allowed, SIZE_MAX);
        assert_null(rm_buddy_create(&(rm_buddy_desc){.size = 4096, .parent = parent}));
        assert_result(rm_last_result(), RM_ERR_NO_MEMORY);
    }
    assert_null(rm_free_list_create(&parent));
    assert_all_freed(&memory);
}

static void a_free_list_in_a_full_arena_moves_memory_between_sizes(void **state)
{
    (void)state;
    rm_buddy *buddy = rm_buddy_create(&(rm_buddy_desc){.size = 256 << 10});
    rm_allocator parent = rm_buddy_allocator(buddy);
    rm_free_list *list = rm_free_list_create(&parent);
    model m = {.allocator = rm_free_list_allocator(list)};
    for (size_t size = 1500; size < 9000; size += 700) {
        size_t slot = 0;
        while (model_alloc(&m, slot, size, 16))
            slot++;
        assert_true(slot * size > 100000);
        model_free_all(&m);
    }
    assert_true(model_alloc(&m, 0, 1, 16));
    assert_int_equal(rm_free_list_destroy(list), 1);
    assert_int_equal(rm_buddy_destroy(buddy), 0);
}

static void freed_blocks_and_slack_are_poisoned(void **state)
{
    (void)state;
#if defined(RMI_HAS_POISON)
    rm_free_list *list = rm_free_list_create(NULL);
    rm_buddy *buddy = rm_buddy_create(&(rm_buddy_desc){.size = 4096});
    rm_allocator allocators[] = {rm_free_list_allocator(list), rm_buddy_allocator(buddy)};
    for (size_t round = 0; round < 4; round++) {
        rm_allocator each = allocators[round % 2];
        char *block = each.alloc(100, 16, each.user);
        assert_ptr_equal(__asan_region_is_poisoned(block, 112), block + 100);
        each.free(block, 100, each.user);
        for (size_t i = 0; i < 100; i++)
            assert_true(__asan_address_is_poisoned(block + i));
    }
    rm_free_list_destroy(list);
    rm_buddy_destroy(buddy);
#else
    skip_because("it needs AddressSanitizer: tests/run sanitizers");
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_free_list_agrees_with_the_model),
        cmocka_unit_test(the_buddy_allocator_agrees_with_the_model_and_fails_only_when_it_must),
        cmocka_unit_test(a_whole_buddy_block_can_be_one_allocation),
        cmocka_unit_test(a_misaligned_buddy_block_is_used_from_its_first_multiple_of_64),
        cmocka_unit_test(an_allocator_that_cannot_be_made_says_why_and_leaks_nothing),
        cmocka_unit_test(a_free_list_in_a_full_arena_moves_memory_between_sizes),
        cmocka_unit_test(freed_blocks_and_slack_are_poisoned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
