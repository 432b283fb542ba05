/* The limits that make loads wait: open files, bytes in flight, and the backlog of data that awaits its finalize.
 *
 * Background work must not hold up an urgent load, so a load may overtake those of a lower priority. For that there is
 * a reserve of an eighth beyond the first two limits, and a second allowance beside the third.
 *
 * That allowance also keeps the backlog from deadlocking. Data in the backlog may be waiting for dependencies, which
 * need a finalize themselves. So those are favoured as urgent loads are, and only data that can be finalized right now
 * counts against the second allowance, which therefore always drains. */
#include "load/core/core.h"

#define RESERVE_FRACTION 8

static void wake_for_room(rmi_scheduler *scheduler)
{
    rmi_wake_stalled(scheduler);
    if (scheduler->wakes.waiters_for_room)
        rmi_wake_waiters(scheduler);
}

/* ---- Open files and bytes in flight ---- */

static bool will_open_file(const rm_load *load)
{
    bool reads = load->attempt.maker == RMI_FROM_FILE || load->attempt.maker == RMI_FROM_BYTES;
    return load->phase == RMI_PHASE_MAKE && reads && !load->room.has_file;
}

static bool outranks_a_reader(const rm_load *load)
{
    RMI_EACH (link, &load->scheduler->room.loads) {
        if (rmi_load_priority(RMI_ITEM(link, rm_load, room.link)) < rmi_load_priority(load))
            return true;
    }
    return false;
}

static bool fits(size_t bytes, size_t used, size_t limit)
{
    return used < limit && bytes <= limit - used;
}

/* One read is always admitted, however large. */
static bool fits_limit(const rmi_scheduler *scheduler, size_t bytes)
{
    size_t used = scheduler->room.bytes_in_flight;
    return !used || fits(bytes, used, scheduler->config.limits.bytes_in_flight);
}

static bool fits_reserve(const rm_load *load, size_t bytes)
{
    const rmi_scheduler *scheduler = load->scheduler;
    return fits(bytes, scheduler->room.reserve_bytes, scheduler->config.limits.bytes_in_flight / RESERVE_FRACTION) &&
           outranks_a_reader(load);
}

static bool may_open_file(const rm_load *load)
{
    uint32_t open = load->scheduler->room.open_files, limit = load->scheduler->config.limits.open_files;
    return (open < limit || (open - limit < limit / RESERVE_FRACTION && outranks_a_reader(load))) &&
           (fits_limit(load->scheduler, load->attempt.room_wanted) || fits_reserve(load, load->attempt.room_wanted));
}

bool rmi_room_reserve(rm_load *load, size_t bytes)
{
    RMI_ASSERT_SCHEDULER_LOCKED(load->scheduler);
    RMI_ASSERT(load->room.has_file && !load->room.read_bytes);
    rmi_room *room = &load->scheduler->room;
    if (!load->needs_no_room && !fits_limit(load->scheduler, bytes)) {
        if (!fits_reserve(load, bytes))
            return false;
        load->room.overtook = true;
        room->reserve_bytes += bytes;
    }
    load->room.read_bytes = bytes;
    room->bytes_in_flight += bytes;
    return true;
}

void rmi_room_release(rm_load *load)
{
    rmi_room *room = &load->scheduler->room;
    if (!load->room.has_file)
        return;
    rmi_list_remove(&load->room.link);
    room->open_files--;
    room->bytes_in_flight -= load->room.read_bytes;
    if (load->room.overtook)
        room->reserve_bytes -= load->room.read_bytes;
    load->room.has_file = load->room.overtook = false;
    load->room.read_bytes = 0;
    wake_for_room(load->scheduler);
}

/* ---- The backlog ---- */

bool rmi_adds_to_backlog(const rm_load *load)
{
    return load->phase == RMI_PHASE_MAKE && !load->room.has_file && rmi_load_needs_finalize(load);
}

static bool is_backlog_full(const rmi_scheduler *scheduler)
{
    return scheduler->room.backlog_bytes > scheduler->config.limits.bytes_awaiting_finalize;
}

bool rmi_backlog_blocks(const rm_load *load)
{
    const rmi_scheduler *scheduler = load->scheduler;
    bool favoured = load->room.awaited || rmi_load_priority(load) > scheduler->room.backlog_priority;
    return is_backlog_full(scheduler) && rmi_adds_to_backlog(load) &&
           (!favoured || scheduler->room.favoured_bytes > scheduler->config.limits.bytes_awaiting_finalize);
}

static void leave_backlog(rm_load *load)
{
    rmi_room *room = &load->scheduler->room;
    room->backlog_count--;
    room->backlog_bytes -= load->room.backlog_bytes;
    if (load->room.in_allowance)
        room->favoured_bytes -= load->room.backlog_bytes;
    load->room.in_backlog = load->room.in_allowance = false;
}

static void enter_backlog(rm_load *load)
{
    rmi_room *room = &load->scheduler->room;
    if (room->backlog_count++ == 0 || rmi_load_priority(load) < room->backlog_priority)
        room->backlog_priority = rmi_load_priority(load);
    load->room.backlog_bytes = load->links->draft->bytes;
    load->room.in_backlog = true;
    load->room.in_allowance = load->room.favoured && load->state != RMI_LOAD_WAITING;
    room->backlog_bytes += load->room.backlog_bytes;
    if (load->room.in_allowance)
        room->favoured_bytes += load->room.backlog_bytes;
}

void rmi_room_count_backlog(rm_load *load)
{
    bool was_in = load->room.in_backlog;
    if (was_in)
        leave_backlog(load);
    if (load->phase == RMI_PHASE_FINISH && load->state != RMI_LOAD_NEW && load->state != RMI_LOAD_STAGED &&
        rmi_load_needs_finalize(load))
        enter_backlog(load);
    else if (was_in)
        wake_for_room(load->scheduler);
}

/* ---- Both ---- */

bool rmi_must_wait_for_room(const rm_load *load)
{
    return (will_open_file(load) && !may_open_file(load)) || rmi_backlog_blocks(load);
}

void rmi_room_admit(rm_load *load)
{
    rmi_room *room = &load->scheduler->room;
    if (rmi_adds_to_backlog(load))
        load->room.favoured = load->room.awaited || is_backlog_full(load->scheduler);
    if (!will_open_file(load))
        return;
    load->room.has_file = true;
    room->open_files++;
    rmi_list_append(&room->loads, &load->room.link);
}
