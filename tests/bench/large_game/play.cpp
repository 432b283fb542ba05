/* The work "game_play": the large game's frames, for the option "seconds", with everything happening at once. */
#include "game.hpp"

#include <fstream>
#include <unistd.h>
#include <utility>

namespace bench
{
namespace
{

/* How many frames pass between two events of a kind. They are coprime, so that every combination occurs. */
constexpr size_t save_period = 101, mod_period = 251, inspect_period = 53, urgent_period = 11, movie_period = 1499;
constexpr size_t misses_in_frame = 5;
constexpr double memory_samples = 400;

double process_bytes()
{
    double pages = 0, resident_pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident_pages;
    return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

/* Keeps one urgent load under way, and notes how long each takes from the request to its loader. */
class UrgentLoads
{
public:
    void start(Game &game)
    {
        if (handle.bits)
            return;
        requested = Clock::now();
        handle = game.request_urgently();
    }

    void collect(Game &game)
    {
        if (!handle.bits || rm_status(game.rm, handle) == RM_PENDING)
            return;
        check(rm_status(game.rm, handle));
        waits_us.push_back(
            std::chrono::duration<double, std::micro>(game.world.probe_loaded.load() - requested).count());
        check(rm_release(game.rm, handle));
        handle = {};
    }

    std::vector<double> waits_us;

private:
    rm_handle handle{};
    Clock::time_point requested;
};

double urgent_load_alone_us(Game &game)
{
    UrgentLoads loads;
    while (loads.waits_us.size() < 101) {
        loads.start(game);
        check(rm_update(game.rm, update_allowance_us));
        Game::rest();
        loads.collect(game);
    }
    return quantile(loads.waits_us, 0.5);
}

class Session
{
public:
    explicit Session(Game &played) : game(played), current(game.enter_level()), next(game.enter_level())
    {
    }

    /* `elapsed` is the share of the run that has passed. */
    void play_frame(double elapsed)
    {
        frame++;
        if (frame % save_period == 0)
            game.world.save(frame % game.world.watched_files(), frame);
        double start = thread_cpu_us();
        stream_levels();
        do_chores();
        if (frame % urgent_period == 0)
            urgent.start(game);
        calls_us.push_back(thread_cpu_us() - start);
        update();
        Game::rest();
        urgent.collect(game);
        if (elapsed >= next_sample)
            sample_memory(elapsed);
    }

    void report_figures() const
    {
        report("frames", static_cast<double>(frame));
        report("levels", static_cast<double>(levels));
        report("update_p999_us", quantile(updates_us, 0.999));
        report("worst_update_us", quantile(updates_us, 1));
        report("worst_update_wall_us", worst_wall_us);
        report("worst_calls_us", quantile(calls_us, 1));
        report("urgent_us", quantile(urgent.waits_us, 0.5));
        report("worst_urgent_us", quantile(urgent.waits_us, 1));
        report("worst_over_budget_MB", worst_over_budget / 1e6);
        report("early_overhead_MB", quantile(overheads[0], 0) / 1e6);
        report("late_overhead_MB", quantile(overheads[1], 0) / 1e6);
        report("early_process_MB", quantile(process_sizes[0], 0) / 1e6);
        report("late_process_MB", quantile(process_sizes[1], 0) / 1e6);
    }

private:
    /* As soon as the next level is ready the player enters it, so loads and evictions never stop. */
    void stream_levels()
    {
        rm_progress progress = rm_group_progress(game.rm, next);
        require(progress.failed == 0, "a level failed to load");
        if (progress.fraction < 1)
            return;
        check(rm_group_destroy(game.rm, current));
        current = next;
        next = game.enter_level();
        levels++;
    }

    void do_chores()
    {
        for (size_t i = 0; i < misses_in_frame; i++)
            game.miss();
        if (frame % inspect_period == 0)
            game.inspect_rare_type();
        if (frame % mod_period == 0 && mod.bits)
            check(rm_unmount(game.rm, std::exchange(mod, {})));
        else if (frame % mod_period == 0)
            game.mount_mod(&mod);
        if (frame % movie_period == 100 && !movie.bits)
            movie = rm_acquire_async(game.rm, game.world.movie, ("movie/" + std::to_string(frame)).c_str());
        if (movie.bits && rm_status(game.rm, movie) != RM_PENDING)
            check(rm_release(game.rm, std::exchange(movie, {})));
    }

    void update()
    {
        Clock::time_point wall_start = Clock::now();
        double start = thread_cpu_us();
        check(rm_update(game.rm, update_allowance_us));
        updates_us.push_back(thread_cpu_us() - start);
        worst_wall_us = std::max(worst_wall_us, us_since(wall_start));
    }

    /* Memory is level if the last quarter of the run has no more than the second. Each is judged by its lowest sample,
     * which leaves out the large files in flight. */
    void sample_memory(double elapsed)
    {
        next_sample = elapsed + 1 / memory_samples;
        double data = static_cast<double>(rm_get_stats(game.rm, RM_ANY_TYPE).bytes);
        worst_over_budget = std::max(worst_over_budget, data - static_cast<double>(game.budget));
        auto quarter = static_cast<size_t>(elapsed * 4);
        if (quarter % 2 == 1) {
            overheads[quarter / 2].push_back(game.overhead_bytes());
            process_sizes[quarter / 2].push_back(process_bytes());
        }
    }

    Game &game;
    rm_group current, next;
    rm_mount mod{};
    rm_handle movie{};
    UrgentLoads urgent;
    size_t frame = 0, levels = 0;
    std::vector<double> updates_us, calls_us, overheads[2], process_sizes[2];
    double worst_wall_us = 0, worst_over_budget = 0, next_sample = 0;
};

} // namespace

void play_game(const Options &options)
{
    Game game(options);
    report("urgent_alone_us", urgent_load_alone_us(game));

    /* The run starts with a switch of branches, in which another program rewrites every watched file. */
    std::thread checkout([&game] {
        for (size_t file = 0; file < game.world.watched_files(); file++)
            game.world.save(file, 1);
    });
    Session session(game);
    double duration_us = 1e6 * static_cast<double>(options.number("seconds", 30));
    Clock::time_point start = Clock::now();
    double elapsed = 0;
    while (elapsed < 1) {
        session.play_frame(elapsed);
        elapsed = us_since(start) / duration_us;
    }
    checkout.join();
    session.report_figures();
    report("reloads", static_cast<double>(rm_get_stats(game.rm, RM_ANY_TYPE).reloads));
}

} // namespace bench
