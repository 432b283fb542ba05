/* Setting the large game up, and the things that happen in its frames. */
#include "game.hpp"

#include <climits>
#include <ctime>

namespace bench
{
namespace
{

double cpu_us(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) * 1e6 + static_cast<double>(now.tv_nsec) / 1e3;
}

void *allocate(size_t size, size_t alignment, void *total)
{
    void *block = nullptr;
    if (posix_memalign(&block, std::max(alignment, sizeof(void *)), size) != 0)
        return nullptr;
    static_cast<std::atomic<size_t> *>(total)->fetch_add(size, std::memory_order_relaxed);
    return block;
}

void deallocate(void *block, size_t size, void *total)
{
    static_cast<std::atomic<size_t> *>(total)->fetch_sub(size, std::memory_order_relaxed);
    std::free(block);
}

void wake(void *jobs)
{
    static_cast<JobSystem *>(jobs)->wake();
}

} // namespace

double thread_cpu_us()
{
    return cpu_us(CLOCK_THREAD_CPUTIME_ID);
}

double other_threads_cpu_us()
{
    double own = thread_cpu_us();
    return cpu_us(CLOCK_PROCESS_CPUTIME_ID) - own;
}

double us_since(Clock::time_point start)
{
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

double quantile(std::vector<double> values, double share)
{
    require(!values.empty(), "the run was too short to measure everything");
    std::sort(values.begin(), values.end());
    return values[std::min(values.size() - 1, static_cast<size_t>(share * static_cast<double>(values.size())))];
}

/* ---- The job system ---- */

void JobSystem::start(rm_manager *rm, size_t thread_count)
{
    auto work = [this, rm] {
        for (std::unique_lock lock(mutex);;) {
            changed.wait(lock, [this] { return jobs > 0 || stopping; });
            if (stopping)
                return;
            jobs--;
            lock.unlock();
            rm_work(rm);
            lock.lock();
        }
    };
    while (threads.size() < thread_count)
        threads.emplace_back(work);
}

void JobSystem::wake()
{
    std::lock_guard lock(mutex);
    jobs++;
    changed.notify_one();
}

void JobSystem::stop()
{
    {
        std::lock_guard lock(mutex);
        stopping = true;
    }
    changed.notify_all();
    for (std::thread &thread : threads)
        thread.join();
}

/* ---- The game ---- */

/* The budget has room for the held levels and three more, so streaming soon evicts. Nothing leaves the cache by age. */
Game::Game(const Options &options)
    : world(std::max<size_t>(1, options.number("resident", 500'000) / level_size)),
      budget((world.held_levels + 3) * level_size * data_size), next_level(world.held_levels)
{
    size_t job_threads = options.number("jobs", 0);
    rm_config config{.workers = static_cast<uint32_t>(options.number("workers", 0)),
                     .budget = budget,
                     .keep_ms = RM_FOREVER,
                     .allocator = {allocate, deallocate, &allocated},
                     .log = [](rm_log_level, const char *, void *) {},
                     .wake = job_threads ? wake : nullptr,
                     .user = &jobs};
    rm = checked(rm_create(&config));
    jobs.start(rm, job_threads);
    world.attach(rm);

    bank = rm_bank_create(rm, "game", RM_ANY_TYPE);
    held = rm_group_create(rm, bank, "held");
    for (size_t i = 0; i < rare_count; i++)
        checked(rm_group_load(rm, held, world.rare, ("rare/" + std::to_string(i)).c_str()).bits);
    for (size_t level = 0; level < world.held_levels; level++) {
        world.load_level(rm, held, level);
        while (rm_get_stats(rm, RM_ANY_TYPE).pending > 0)
            check(rm_update(rm, RM_FOREVER));
    }
    require(rm_get_stats(rm, RM_ANY_TYPE).resident == world.held_levels * level_size + rare_count + 1,
            "the world did not load");
}

Game::~Game()
{
    jobs.stop();
    rm_bank_destroy(rm, bank);
    rm_destroy(rm);
}

void Game::rest()
{
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

rm_group Game::enter_level()
{
    rm_group group = rm_group_create(rm, bank, ("level " + std::to_string(next_level)).c_str());
    world.load_level(rm, group, next_level++);
    return group;
}

std::string Game::mount_mod(rm_mount *mount)
{
    size_t cell = serial++ % (world.held_levels * cells_in_level);
    std::string names[10];
    rm_memory_file files[10];
    for (size_t i = 0; i < 10; i++) {
        names[i] = World::name(cell, 10 + i);
        files[i] = {names[i].c_str(), "modded", 6};
    }
    *mount = rm_mount_memory(rm, files, 10, nullptr);
    checked(mount->bits);
    return names[0];
}

void Game::miss()
{
    serial++;
    std::string name = "world/" + std::to_string(serial % (world.held_levels * cells_in_level)) + "/absent" +
                       std::to_string(serial) + ".texture";
    require(!rm_stream_open(rm, name.c_str()), "a missing file was opened");
}

void Game::inspect_rare_type()
{
    size_t seen = 0;
    auto count = [](const rm_resource_info *, void *total) { return ++*static_cast<size_t *>(total) > 0; };
    check(rm_inspect(rm, world.rare, count, &seen));
    require(seen == rare_count, "the inspection missed a resource");
}

rm_handle Game::request_urgently()
{
    std::string name = "urgent/" + std::to_string(serial++);
    rm_request request{.type = world.probe, .name = name.c_str(), .priority = INT_MAX, .async = true};
    rm_handle handle = rm_acquire_ex(rm, &request);
    checked(handle.bits);
    return handle;
}

double Game::overhead_bytes() const
{
    return static_cast<double>(allocated) - static_cast<double>(rm_get_stats(rm, RM_ANY_TYPE).bytes);
}

} // namespace bench
