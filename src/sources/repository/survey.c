/* Looking a name up in the index and in the cache. */
#include "sources/repository/survey.h"

#include "sources/repository/download/places.h"

#include <string.h>

rm_result rmi_survey_index(rmi_repository *repository, const char *name, rmi_survey *survey)
{
    const rm_repository_file *file = NULL;
    survey->has_copy = survey->current = survey->unreadable = false;
    rmi_lock(&repository->lock);
    const rmi_index_table *table = repository->index.current;
    rm_result result = table ? rmi_index_table_find(table, name, &file) : RM_ERR_NOT_FOUND;
    survey->has_index = table != NULL;
    survey->by_hash = table && table->index.by_hash;
    survey->listed = file != NULL;
    survey->forbidden = repository->is_signed && !file;
    rmi_text path = rmi_text_fixed(survey->path, sizeof survey->path);
    rmi_text_append(&path, file ? file->path : name, strlen(file ? file->path : name));
    if (file) {
        survey->size = file->size;
        memcpy(survey->sha256, file->sha256, sizeof survey->sha256);
    }
    rmi_unlock(&repository->lock);
    return result == RM_ERR_NOT_FOUND ? RM_OK : result;
}

/* Reads the record under a URL's key. The empty URL stands for the site. */
static bool find_record(rmi_repository *repository, const char *url, rmi_survey *survey)
{
    const rmi_disk_cache *cache = &repository->downloader.cache;
    survey->key = rmi_disk_cache_key_of(cache, survey->path, url);
    rm_result result = rmi_disk_cache_find(cache, &survey->key, &survey->record);
    survey->unreadable |= result != RM_OK && result != RM_ERR_NOT_FOUND;
    return result == RM_OK;
}

/* Anyone who can name a file can attach a URL to the name. So a copy from such a URL serves only the requests that
 * give that URL, or a mod could take over one of the game's names for good. */
static bool find_unlisted_copy(rmi_repository *repository, const char *urls, rmi_survey *survey)
{
    const char *rest = urls, *item;
    size_t length;
    char url[RMI_SITE_SIZE];
    for (int i = 0; i < RMI_MAX_OWN_URLS && rmi_next_item(&rest, ";", &item, &length); i++)
        if (rmi_copy_printable(url, sizeof url, item, length) && find_record(repository, url, survey))
            return true;
    if (!find_record(repository, "", survey))
        return false;
    const char *origin = survey->record.url;
    if (!origin[0]) /* it came from the site, which has withdrawn it if its index does not list it */
        return !survey->has_index;
    while (rmi_next_item(&urls, ";", &item, &length)) /* version 1.0 of the library put it under the site's key */
        if (strlen(origin) == length && memcmp(origin, item, length) == 0)
            return true;
    return false;
}

static bool was_confirmed_lately(rmi_repository *repository, const rmi_download_record *record)
{
    rmi_lock(&repository->lock);
    uint64_t refreshed_ms = repository->refreshed_ms;
    rmi_unlock(&repository->lock);
    uint64_t now_ms = (uint64_t)rmi_wall_ms();
    return record->checked_ms > refreshed_ms && record->checked_ms <= now_ms &&
           now_ms - record->checked_ms < repository->revalidate_us / 1000;
}

void rmi_survey_cache(rmi_repository *repository, const char *urls, rmi_survey *survey)
{
    const rmi_download_record *record = &survey->record;
    if (survey->listed) {
        survey->has_copy = find_record(repository, "", survey) && strcmp(record->sha256, survey->sha256) == 0;
        survey->current = survey->has_copy;
    } else if (!survey->forbidden && !rmi_survey_rules_out(survey, urls) &&
               find_unlisted_copy(repository, urls, survey)) {
        survey->has_copy = true;
        survey->current = was_confirmed_lately(repository, record);
        survey->size = record->size;
        memcpy(survey->sha256, record->sha256, sizeof survey->sha256);
    }
    if (survey->has_copy)
        survey->unreadable = false;
    if (survey->unreadable && rm_last_result() == RM_ERR_UNSUPPORTED)
        rm_log(repository->rm, RM_LOG_WARNING, "the cached copy of \"%s\" cannot be used: %s", survey->path,
               rm_last_message());
}
