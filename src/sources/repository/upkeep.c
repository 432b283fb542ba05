/* Starting a trim after mounting, and whenever downloads may have overfilled the cache. */
#include "sources/repository/upkeep.h"

static bool is_in_use(const rmi_disk_cache_key *key, void *context)
{
    rmi_repository *repository = context;
    uint64_t id = rmi_disk_cache_name_id(key);
    rmi_lock(&repository->lock);
    bool held = rmi_holds_spare(&repository->holds, id);
    rmi_unlock(&repository->lock);
    rmi_disk_cache_key index = rmi_disk_cache_key_of(&repository->downloader.cache, "", "");
    return held || id == rmi_disk_cache_name_id(&index);
}

void rmi_upkeep_init(rmi_repository *repository)
{
    repository->upkeep.trim = (rmi_trim){.cache = &repository->downloader.cache,
                                         .allocator = rmi_repository_allocator(repository),
                                         .in_use = is_in_use,
                                         .context = repository};
}

void rmi_upkeep_count(rmi_repository *repository, uint64_t size)
{
    repository->upkeep.added += rmi_disk_cache_footprint(size);
    repository->upkeep.downloaded = true;
}

/* Other processes and repositories may be filling the same folder, and only a scan shows what they have added. So this
 * one scans again once it has used an eighth of the room that it last saw. To keep scans rare beside the downloads, it
 * waits for a 64th of the limit at least; that is also how far each sharer can overshoot the limit. */
static bool has_added_enough(const rmi_cache_upkeep *upkeep, uint64_t max_bytes)
{
    uint64_t room = upkeep->measured < max_bytes ? max_bytes - upkeep->measured : 0;
    return upkeep->added > room || (upkeep->added > room / 8 && upkeep->added > max_bytes / 64);
}

static bool is_due(rmi_repository *repository)
{
    const rmi_cache_upkeep *upkeep = &repository->upkeep;
    rmi_lock(&repository->lock);
    bool spared_ended = repository->holds.spared_ended;
    rmi_unlock(&repository->lock);
    return !upkeep->trimmed || spared_ended || has_added_enough(upkeep, repository->downloader.cache.max_bytes);
}

/* True while the trim goes on. */
static bool step_trim(rmi_repository *repository)
{
    rmi_cache_upkeep *upkeep = &repository->upkeep;
    if (upkeep->trim.phase == RMI_TRIM_IDLE) {
        upkeep->added_earlier = upkeep->added;
        upkeep->added = 0;
        rmi_lock(&repository->lock);
        repository->holds.spared_ended = false;
        rmi_unlock(&repository->lock);
    }
    rm_result result = rmi_trim_step(&upkeep->trim);
    if (result == RM_PENDING)
        return true;
    if (result != RM_OK)
        rm_log(repository->rm, RM_LOG_WARNING, "the download cache could not be trimmed: %s", rm_last_message());
    upkeep->measured = result == RM_OK ? upkeep->trim.bytes : upkeep->measured + upkeep->added_earlier;
    upkeep->added_earlier = 0;
    upkeep->trimmed = true;
    return false;
}

bool rmi_upkeep_step(rmi_repository *repository)
{
    if (repository->upkeep.trim.phase == RMI_TRIM_IDLE && !is_due(repository))
        return false;
    return step_trim(repository) || is_due(repository);
}

void rmi_upkeep_finish(rmi_repository *repository)
{
    rmi_cache_upkeep *upkeep = &repository->upkeep;
    uint64_t known =
        upkeep->trim.phase == RMI_TRIM_EVICTING ? upkeep->trim.bytes : upkeep->measured + upkeep->added_earlier;
    bool overfull = known + upkeep->added > repository->downloader.cache.max_bytes || repository->holds.spared_ended;
    rmi_trim_stop(&upkeep->trim);
    /* A tool that always exits before its first trim has ended would otherwise let the cache grow without limit. */
    if (upkeep->downloaded && (overfull || !upkeep->trimmed)) {
        while (step_trim(repository))
            continue;
    }
}
