/* The containers that may hold an item for every resource: they stay right, and no call does much work. */
#include "base/big_map.h"
#include "base/heap.h"
#include "dice.h"
#include "support.h"

enum { KEYS = 30000 };

static char values[KEYS];

static void assert_map_holds(const rmi_big_map *map, const bool present[KEYS])
{
    size_t count = 0, visited = 0, cursor = 0;
    for (size_t key = 0; key < KEYS; key++) {
        assert_ptr_equal(rmi_big_map_get(map, key), present[key] ? &values[key] : NULL);
        count += present[key];
    }
    for (const char *value; (value = rmi_big_map_next(map, &cursor)) != NULL; visited++)
        assert_true(present[value - values]);
    assert_int_equal(map->count, count);
    assert_int_equal(visited, count);
}

static void a_big_map_keeps_its_entries_in_small_blocks_even_when_memory_fails(void **state)
{
    (void)state;
    static bool present[KEYS];
    counting_allocator memory;
    rm_allocator allocator = counting_allocator_init(&memory);
    rmi_big_map map = {0};
    assert_map_holds(&map, present);
    uint64_t seed = 1;
    for (int round = 0; round < 4 * KEYS; round++) {
        size_t key = roll(&seed, KEYS);
        counting_allocator_refuse(&memory, roll(&seed, 12), 1);
        if (roll(&seed, 4)) {
            present[key] |= rmi_big_map_put(&allocator, &map, key, &values[key]);
        } else {
            assert_ptr_equal(rmi_big_map_remove(&map, key), present[key] ? &values[key] : NULL);
            present[key] = false;
        }
    }
    assert_map_holds(&map, present);
    assert_true(map.count > KEYS / 2 && counting_allocator_counts(&memory).refused > 10);
    assert_in_range(counting_allocator_counts(&memory).largest_block, 1, 8192);
    rmi_big_map_free(&allocator, &map);
    assert_all_freed(&memory);
}

/* Also checks that it gives its nodes in order. */
static size_t depth_of_heap(const rmi_heap *heap, size_t count)
{
    size_t deepest = 0;
    const rmi_heap_node *before = NULL;
    for (rmi_heap_node *node = heap->first; node; before = node, node = rmi_heap_next(node), count--) {
        assert_true(!before || before->rank < node->rank ||
                    (before->rank == node->rank && before->order < node->order));
        size_t depth = 0;
        for (const rmi_heap_node *above = node; above; above = above->parent)
            depth++;
        deepest = depth > deepest ? depth : deepest;
    }
    assert_int_equal(count, 0);
    assert_ptr_equal(heap->last, before);
    return deepest;
}

/* A call visits the nodes of one path. The expected longest path is about 37, and one of 100 as good as never occurs.
 */
static void a_heap_stays_sorted_and_shallow_in_any_order_of_arrival(void **state)
{
    (void)state;
    static rmi_heap_node nodes[KEYS];
    uint64_t seed = 2;
    for (size_t ranks = 1; ranks <= 1000; ranks *= 1000) {
        rmi_heap heap = {0};
        for (size_t i = 0; i < KEYS; i++) {
            nodes[i] = (rmi_heap_node){.rank = (int64_t)roll(&seed, ranks), .order = i};
            rmi_heap_insert(&heap, &nodes[i]);
        }
        assert_in_range(depth_of_heap(&heap, KEYS), 1, 100);
        for (size_t i = 0; i < KEYS; i += 2)
            rmi_heap_remove(&heap, &nodes[i]);
        assert_in_range(depth_of_heap(&heap, KEYS / 2), 1, 100);
        while (heap.first)
            rmi_heap_remove(&heap, heap.first);
        assert_true(!heap.root && !heap.last);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_big_map_keeps_its_entries_in_small_blocks_even_when_memory_fails),
        cmocka_unit_test(a_heap_stays_sorted_and_shallow_in_any_order_of_arrival),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
