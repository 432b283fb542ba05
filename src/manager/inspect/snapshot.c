/* A snapshot: all that rm_inspect shows, as JSON. */
#include "base/os/file.h"
#include "manager/json.h"
#include "manager/manager.h"

#include <inttypes.h>

#define FORMAT_VERSION 1

typedef struct snapshot {
    rm_manager *rm;
    rmi_json *json;
    size_t resources;
} snapshot;

static void write_stats(rm_manager *rm, rmi_json *json, rm_type type)
{
    rm_stats stats = rm_get_stats(rm, type);
    rmi_manager_lock(rm);
    size_t budget = type == RM_ANY_TYPE ? rm->store.budget : rmi_type_at(&rm->store, type)->desc.budget;
    rmi_manager_unlock(rm);
    rmi_json_printf(json, "\"budget\":%zu,\"bytes\":%zu,\"peak_bytes\":%zu", budget, stats.bytes, stats.peak_bytes);
    rmi_json_printf(json, ",\"resident\":%zu,\"referenced\":%zu,\"pending\":%zu,\"failed\":%zu", stats.resident,
                    stats.referenced, stats.pending, stats.failed);
    rmi_json_printf(json, ",\"loads\":%" PRIu64 ",\"reloads\":%" PRIu64 ",\"evictions\":%" PRIu64, stats.loads,
                    stats.reloads, stats.evictions);
}

static void write_holds(snapshot *s, const char *key, const rm_hold *holds, size_t count)
{
    static const char *const kinds[] = {"hard", "optional", "soft", "stand-in", "group"};
    if (!count)
        return;
    rmi_json_printf(s->json, ",\"%s\":", key);
    for (const rm_hold *hold = holds; hold < holds + count; hold++) {
        rmi_json_printf(s->json, "%c{\"kind\":\"%s\"", hold == holds ? '[' : ',', kinds[hold->kind]);
        if (hold->bank) {
            rmi_json_member(s->json, "bank", hold->bank);
            rmi_json_member(s->json, "group", hold->name);
        } else if (hold->handle.bits) {
            rmi_json_printf(s->json, ",\"handle\":%" PRIu32, hold->handle.bits);
        } else {
            rmi_json_member(s->json, "type", rm_type_name(s->rm, hold->type));
        }
        rmi_json_printf(s->json, "}");
    }
    rmi_json_printf(s->json, "]");
}

static void write_sites(rmi_json *json, const rm_resource_info *info)
{
    for (size_t i = 0; i < info->site_count; i++) {
        const rm_call_site *site = &info->sites[i];
        rmi_json_printf(json, "%s{\"line\":%d", i ? "," : ",\"sites\":[", site->line);
        rmi_json_member(json, "file", site->file);
        rmi_json_printf(json, ",\"taken\":%" PRIu64 ",\"released\":%" PRIu64 "}%s", site->taken, site->released,
                        i + 1 == info->site_count ? "]" : "");
    }
}

static void write_flag(rmi_json *json, const char *key, bool set)
{
    if (set)
        rmi_json_printf(json, ",\"%s\":true", key);
}

static bool write_resource(const rm_resource_info *info, void *user)
{
    snapshot *s = user;
    rmi_json *json = s->json;
    char mount[RMI_PATH_SIZE];
    bool mounted = info->mount.bits && rm_get_mount_label(s->rm, info->mount, mount, sizeof mount);
    rmi_json_printf(json, "%s\n{\"handle\":%" PRIu32, s->resources++ ? "," : "", info->handle.bits);
    rmi_json_member(json, "type", rm_type_name(s->rm, info->type));
    rmi_json_member(json, "name", info->name);
    rmi_json_member(json, "params", info->params);
    rmi_json_member(json, "mimetype", info->mimetype);
    rmi_json_member(json, "subsystem", info->subsystem);
    rmi_json_member(json, "part", info->part);
    rmi_json_member(json, "status", rm_result_name(info->status));
    rmi_json_member(json, "message", *info->message ? info->message : NULL);
    rmi_json_member(json, "mount", mounted ? mount : NULL);
    rmi_json_printf(json, ",\"references\":%" PRIu32 ",\"bytes\":%zu,\"load_us\":%" PRIu32, info->references,
                    info->bytes, info->load_us);
    write_flag(json, "unique", info->unique);
    write_flag(json, "adopted", info->adopted);
    write_flag(json, "cached", info->cached);
    write_flag(json, "unused", info->unused);
    write_holds(s, "dependencies", info->dependencies, info->dependency_count);
    write_holds(s, "holders", info->holders, info->holder_count);
    write_sites(json, info);
    rmi_json_printf(json, "}");
    return true;
}

static rm_result write_snapshot(rm_manager *rm, rmi_json *json)
{
    rmi_json_printf(json, "{\"resmgr_snapshot\":%d,\n\"totals\":{", FORMAT_VERSION);
    write_stats(rm, json, RM_ANY_TYPE);
    rmi_json_printf(json, "},\n\"types\":[");
    for (rm_type type = 1; rmi_type_at(&rm->store, type); type++) {
        rmi_json_printf(json, "%s\n{", type > 1 ? "," : "");
        write_stats(rm, json, type);
        rmi_json_member(json, "name", rm_type_name(rm, type));
        rmi_json_printf(json, "}");
    }
    rmi_json_printf(json, "\n],\n\"resources\":[");
    rm_result result = rm_inspect(rm, RM_ANY_TYPE, write_resource, &(snapshot){rm, json});
    rmi_json_printf(json, "\n]}\n");
    return result;
}

rm_result rm_snapshot_save(rm_manager *rm, const char *path)
{
    return rmi_json_save(rm, write_snapshot, path);
}

rm_result rm_snapshot_write(rm_manager *rm, rm_writer *writer)
{
    return rmi_json_write(rm, write_snapshot, writer);
}
