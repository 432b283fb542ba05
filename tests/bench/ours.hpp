/* What the library's own works share. They use only the public C API. */
#ifndef BENCH_OURS_HPP
#define BENCH_OURS_HPP

#include "trial.hpp"

#include <memory>
#include <resmgr/resmgr.h>

namespace bench
{

/* Passes a call's result on, unless it is zero. */
template <class Result> Result checked(Result result)
{
    if (!result)
        fail(rm_last_message());
    return result;
}

inline void check(rm_result result)
{
    checked(result == RM_OK);
}

using Manager = std::unique_ptr<rm_manager, size_t (*)(rm_manager *)>;

inline Manager make_manager(rm_config config)
{
    config.log_level = RM_LOG_ERROR; /* the works leave their references to rm_destroy, which would warn of each */
    return {checked(rm_create(&config)), rm_destroy};
}

Works cache_works();
Works game_works();
Works small_works();
Works texture_works();
void load_cold_files(const Options &options);
void play_game(const Options &options);
void measure_game_events(const Options &options);

} // namespace bench

#endif
