/* The library's side of every comparison, and its allocators' works. */
#include "ours.hpp"

#include "churn.hpp"

using namespace bench;

static void churn_with(const Options &options, rm_allocator allocator)
{
    churn_blocks(
        options, [=](size_t size) { return allocator.alloc(size, 16, allocator.user); },
        [=](void *block, size_t size) { allocator.free(block, size, allocator.user); });
}

static void free_list(const Options &options)
{
    rm_free_list *list = checked(rm_free_list_create(nullptr));
    churn_with(options, rm_free_list_allocator(list));
    rm_free_list_destroy(list);
}

static void buddy(const Options &options)
{
    rm_buddy_desc desc{.size = 2 * live_blocks * largest_block};
    rm_buddy *arena = checked(rm_buddy_create(&desc));
    churn_with(options, rm_buddy_allocator(arena));
    rm_buddy_destroy(arena);
}

int main(int argc, char **argv)
{
    Works works{
        {"free_list", free_list}, {"buddy", buddy}, {"game_play", play_game}, {"game_events", measure_game_events}};
    works["cold"] = load_cold_files;
    works.merge(cache_works());
    works.merge(game_works());
    works.merge(small_works());
    works.merge(texture_works());
    return run(argc, argv, "libresmgr " RM_VERSION_STRING ", built by " BENCH_COMPILER, works);
}
