/* The large game with its world loaded: the manager, its threads and memory, and what a frame can do. */
#ifndef BENCH_LARGE_GAME_GAME_HPP
#define BENCH_LARGE_GAME_GAME_HPP

#include "world.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace bench
{

constexpr uint32_t update_allowance_us = 2000;

double thread_cpu_us();
double other_threads_cpu_us();
double us_since(Clock::time_point start);
/* The value that this share of them is below: 0.5 for the median, and 1 for the largest. */
double quantile(std::vector<double> values, double share);

/* A host's job system: each wake queues one job, which calls rm_work. */
class JobSystem
{
public:
    void start(rm_manager *rm, size_t thread_count);
    void wake();
    void stop();

private:
    std::mutex mutex; /* guards the next two */
    size_t jobs = 0;
    bool stopping = false;
    std::condition_variable changed;
    std::vector<std::thread> threads;
};

class Game
{
public:
    /* Options: resident, the number of resources to hold; and workers or jobs, a number of threads. */
    explicit Game(const Options &options);
    ~Game();
    Game(const Game &) = delete;
    Game &operator=(const Game &) = delete;

    /* Stands for the rest of a frame, in which the game's thread leaves the library alone. */
    static void rest();
    /* Starts loading a level that has never been seen, in a group of its own. */
    rm_group enter_level();
    /* Mounts a mod of ten files, which replace the textures of one held prefab. Returns the name of one of them. */
    std::string mount_mod(rm_mount *mount);
    /* Looks for a file that no mount has, in a folder that exists. */
    void miss();
    void inspect_rare_type();
    /* Asks for a new 16-byte file at the highest priority. */
    rm_handle request_urgently();
    /* What the library holds besides the resources' data. */
    double overhead_bytes() const;

    World world;
    rm_manager *rm = nullptr;
    rm_group held{}; /* every resident level */
    size_t budget;

private:
    JobSystem jobs;
    std::atomic<size_t> allocated{0};
    rm_bank bank{};
    size_t next_level, serial = 0;
};

} // namespace bench

#endif
