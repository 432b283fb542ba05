/* The work "game_events": what each thing that happens in the large game costs, when nothing else does. Comparing two
 * values of the option "resident" shows whether that follows the change or the size of the world. */
#include "game.hpp"

namespace bench
{
namespace
{

constexpr size_t repeats = 15;

/* Adds up the CPU time of the calls that it is given, and all that the other threads use while it lives. */
class Meter
{
public:
    explicit Meter(const Game &game) : rm(game.rm)
    {
    }

    template <class Call> void charge(Call &&call)
    {
        double start = thread_cpu_us();
        call();
        own_us += thread_cpu_us() - start;
    }

    void frame()
    {
        charge([this] { check(rm_update(rm, update_allowance_us)); });
        Game::rest();
    }

    /* Runs frames until the condition holds, and then until replaced data has been freed. */
    template <class Condition> void frames_until(Condition &&done)
    {
        for (Clock::time_point start = Clock::now(); !done(); frame())
            require(us_since(start) < 60e6, "an event never took effect");
        for (int i = 0; i < 4; i++)
            frame();
    }

    double total_us() const
    {
        return own_us + std::max(0.0, other_threads_cpu_us() - others_at_start);
    }

private:
    rm_manager *rm;
    double own_us = 0, others_at_start = other_threads_cpu_us();
};

/* Makes a change to a held texture, and waits until it, its prefab and its cell have reloaded. */
template <class Change> void await_reload(Game &game, Meter &meter, Change &&change)
{
    uint64_t before = rm_get_stats(game.rm, game.world.node).reloads;
    change();
    meter.frames_until([&] { return rm_get_stats(game.rm, game.world.node).reloads >= before + 2; });
}

void save_a_file(Game &game, Meter &meter, size_t round)
{
    await_reload(game, meter, [&] { game.world.save(round * 7 % game.world.watched_files(), round + 1); });
}

void mount_and_unmount(Game &game, Meter &meter, size_t)
{
    rm_mount mod{};
    await_reload(game, meter, [&] { meter.charge([&] { game.mount_mod(&mod); }); });
    await_reload(game, meter, [&] { meter.charge([&] { check(rm_unmount(game.rm, mod)); }); });
}

void miss_100_files(Game &game, Meter &meter, size_t)
{
    meter.charge([&] {
        for (int i = 0; i < 100; i++)
            game.miss();
    });
}

void fail_a_load(Game &game, Meter &meter, size_t round)
{
    meter.charge([&] {
        rm_handle handle = rm_acquire(game.rm, game.world.texture, ("world/0/absent" + std::to_string(round)).c_str());
        require(rm_status(game.rm, handle) == RM_ERR_NOT_FOUND, "a missing file was loaded");
        rm_release(game.rm, handle);
    });
    meter.frames_until([] { return true; });
}

void inspect(Game &game, Meter &meter, size_t)
{
    meter.charge([&] { game.inspect_rare_type(); });
}

void ask_for_progress(Game &game, Meter &meter, size_t)
{
    meter.charge([&] { require(rm_group_progress(game.rm, game.held).fraction == 1, "the world is not ready"); });
}

/* After the first rounds the budget is full, so each level evicts an earlier one, cycles and all. */
void stream_a_level(Game &game, Meter &meter, size_t)
{
    rm_group level{};
    meter.charge([&] { level = game.enter_level(); });
    meter.frames_until([&] { return rm_get_stats(game.rm, RM_ANY_TYPE).pending == 0; });
    meter.charge([&] { check(rm_group_destroy(game.rm, level)); });
    meter.frames_until([&] { return rm_get_stats(game.rm, RM_ANY_TYPE).bytes <= game.budget; });
}

} // namespace

void measure_game_events(const Options &options)
{
    static const struct {
        const char *figure;
        void (*happen)(Game &game, Meter &meter, size_t round);
    } events[] = {{"save_us", save_a_file},    {"mount_us", mount_and_unmount}, {"misses_us", miss_100_files},
                  {"failure_us", fail_a_load}, {"inspect_us", inspect},         {"progress_us", ask_for_progress},
                  {"level_us", stream_a_level}};
    Game game(options);
    for (const auto &event : events) {
        std::vector<double> costs;
        for (size_t round = 0; round < repeats; round++) {
            Meter meter(game);
            event.happen(game, meter, round);
            costs.push_back(meter.total_us());
        }
        report(event.figure, quantile(costs, 0.5));
    }
}

} // namespace bench
