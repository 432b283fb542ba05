/* A snapshot: all that rm_inspect shows, as JSON. */
#include "base/json.h"
#include "base/os/file.h"
#include "manager/manager.h"

#define FORMAT_VERSION 1

typedef struct json_snapshot {
    rm_manager *rm;
    rmi_json *json;
} json_snapshot;

static void write_stats(rm_manager *rm, rmi_json *json, rm_type type)
{
    rm_stats stats = rm_get_stats(rm, type);
    rmi_manager_lock(rm);
    size_t budget = type == RM_ANY_TYPE ? rm->store.cache.budget : rmi_type_at(&rm->store, type)->desc.budget;
    rmi_manager_unlock(rm);
    rmi_json_number(json, "budget", budget);
    rmi_json_number(json, "bytes", stats.bytes);
    rmi_json_number(json, "peak_bytes", stats.peak_bytes);
    rmi_json_number(json, "resident", stats.resident);
    rmi_json_number(json, "referenced", stats.referenced);
    rmi_json_number(json, "pending", stats.pending);
    rmi_json_number(json, "failed", stats.failed);
    rmi_json_number(json, "loads", stats.loads);
    rmi_json_number(json, "reloads", stats.reloads);
    rmi_json_number(json, "evictions", stats.evictions);
}

static void write_holds(json_snapshot *s, const char *key, const rm_hold *holds, size_t count)
{
    static const char *const kinds[] = {"hard", "optional", "soft", "stand-in", "group"};
    if (!count)
        return;
    rmi_json_array(s->json, key);
    for (const rm_hold *hold = holds; hold < holds + count; hold++) {
        rmi_json_object(s->json, NULL);
        rmi_json_string(s->json, "kind", kinds[hold->kind]);
        if (hold->bank) {
            rmi_json_optional(s->json, "bank", hold->bank);
            rmi_json_optional(s->json, "group", hold->name);
        } else if (hold->handle.bits) {
            rmi_json_number(s->json, "handle", hold->handle.bits);
        } else {
            rmi_json_optional(s->json, "type", rm_type_name(s->rm, hold->type));
        }
        rmi_json_end(s->json);
    }
    rmi_json_end(s->json);
}

static void write_sites(rmi_json *json, const rm_resource_info *info)
{
    if (!info->site_count)
        return;
    rmi_json_array(json, "sites");
    for (size_t i = 0; i < info->site_count; i++) {
        const rm_call_site *site = &info->sites[i];
        rmi_json_object(json, NULL);
        rmi_json_number(json, "line", site->line > 0 ? (uint64_t)site->line : 0);
        rmi_json_optional(json, "file", site->file);
        rmi_json_number(json, "taken", site->taken);
        rmi_json_number(json, "released", site->released);
        rmi_json_end(json);
    }
    rmi_json_end(json);
}

static void write_flag(rmi_json *json, const char *key, bool set)
{
    if (set)
        rmi_json_bool(json, key, true);
}

static void write_charges(json_snapshot *s, const rm_resource_info *info)
{
    bool has_any = false;
    for (uint32_t i = 0; i < RM_MAX_POOLS; i++) {
        if (!info->pool_bytes[i])
            continue;
        if (!has_any)
            rmi_json_array(s->json, "charges");
        has_any = true;
        rmi_json_object(s->json, NULL);
        rmi_json_string(s->json, "pool", rm_pool_name(s->rm, (rm_pool){i + 1}));
        rmi_json_number(s->json, "bytes", info->pool_bytes[i]);
        rmi_json_end(s->json);
    }
    if (has_any)
        rmi_json_end(s->json);
    if (!info->detail_levels)
        return;
    rmi_json_number(s->json, "detail_levels", info->detail_levels);
    rmi_json_number(s->json, "detail", info->detail);
    rmi_json_number(s->json, "wanted_detail", info->wanted_detail);
}

static void write_pools(rm_manager *rm, rmi_json *json)
{
    rmi_manager_lock(rm);
    uint32_t count = rm->store.pool_count;
    rmi_manager_unlock(rm);
    rmi_json_array(json, "pools");
    for (rm_pool pool = {1}; pool.bits <= count; pool.bits++) {
        rm_pool_stats stats = rm_pool_get_stats(rm, pool);
        rmi_json_object(json, NULL);
        rmi_json_string(json, "name", rm_pool_name(rm, pool));
        rmi_json_number(json, "budget", stats.budget);
        rmi_json_number(json, "bytes", stats.bytes);
        rmi_json_number(json, "peak_bytes", stats.peak_bytes);
        rmi_json_end(json);
    }
    rmi_json_end(json);
}

static bool write_resource_json(const rm_resource_info *info, void *user)
{
    json_snapshot *s = user;
    rmi_json *json = s->json;
    char mount[RMI_PATH_SIZE];
    bool mounted = info->mount.bits && rm_get_mount_label(s->rm, info->mount, mount, sizeof mount);
    rmi_json_object(json, NULL);
    rmi_json_number(json, "handle", info->handle.bits);
    rmi_json_optional(json, "type", rm_type_name(s->rm, info->type));
    rmi_json_optional(json, "name", info->name);
    rmi_json_optional(json, "params", info->params);
    rmi_json_optional(json, "mimetype", info->mimetype);
    rmi_json_optional(json, "subsystem", info->subsystem);
    rmi_json_optional(json, "part", info->part);
    rmi_json_optional(json, "status", rm_result_name(info->status));
    rmi_json_optional(json, "message", *info->message ? info->message : NULL);
    rmi_json_optional(json, "mount", mounted ? mount : NULL);
    rmi_json_number(json, "references", info->references);
    rmi_json_number(json, "bytes", info->bytes);
    rmi_json_number(json, "load_us", info->load_us);
    write_flag(json, "unique", info->unique);
    write_flag(json, "adopted", info->adopted);
    write_flag(json, "cached", info->cached);
    write_flag(json, "unused", info->unused);
    write_holds(s, "dependencies", info->dependencies, info->dependency_count);
    write_holds(s, "holders", info->holders, info->holder_count);
    write_charges(s, info);
    write_sites(json, info);
    rmi_json_end(json);
    return true;
}

static rm_result write_snapshot(rmi_json *json, void *context)
{
    rm_manager *rm = context;
    rmi_json_object(json, NULL);
    rmi_json_number(json, "resmgr_snapshot", FORMAT_VERSION);
    rmi_json_object(json, "totals");
    write_stats(rm, json, RM_ANY_TYPE);
    rmi_json_end(json);

    rmi_json_array(json, "types");
    for (rm_type type = 1; rmi_type_at(&rm->store, type); type++) {
        rmi_json_object(json, NULL);
        write_stats(rm, json, type);
        rmi_json_optional(json, "name", rm_type_name(rm, type));
        rmi_json_end(json);
    }
    rmi_json_end(json);

    write_pools(rm, json);
    rmi_json_array(json, "resources");
    rm_result result = rm_inspect(rm, RM_ANY_TYPE, write_resource_json, &(json_snapshot){rm, json});
    rmi_json_end(json);
    rmi_json_end(json);
    return result;
}

rm_result rm_snapshot_save(rm_manager *rm, const char *path)
{
    return rmi_check_manager(rm) == RM_OK ? rmi_json_save(path, write_snapshot, rm) : RM_ERR_ARGUMENT;
}

rm_result rm_snapshot_write(rm_manager *rm, rm_writer *writer)
{
    return rmi_check_manager(rm) == RM_OK ? rmi_json_write(writer, write_snapshot, rm) : RM_ERR_ARGUMENT;
}
