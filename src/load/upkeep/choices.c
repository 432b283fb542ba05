/* Reloading the virtual resources whose target has changed. */
#include "load/upkeep/upkeep.h"

#define CHOICES_PER_SLICE 64

static void add_changed(rmi_scheduler *scheduler, const rmi_read_name *choice)
{
    RMI_EACH (link, &choice->inputs) {
        const rmi_input *input = RMI_ITEM(link, rmi_input, of_name);
        if (input->origin.stamp != rmi_virtual_stamp(scheduler, input->virtual_type, input->virtual_name))
            rmi_reload_add_inputs(scheduler, input->owner);
    }
}

bool rmi_reload_changed_choice(rmi_scheduler *scheduler, rm_id choice)
{
    const rmi_read_name *read = rmi_readers_find(&scheduler->store->readers, choice, true);
    if (read)
        add_changed(scheduler, read);
    bool started = rmi_reload_start(scheduler);
    rmi_scheduler_drain(scheduler);
    return started;
}

bool rmi_reload_changed_virtuals(rmi_scheduler *scheduler)
{
    rmi_readers *readers = &scheduler->store->readers;
    rmi_reader_cursor cursor = {0};
    rmi_cursor_open(readers, &cursor, &readers->choices);
    bool started = true;
    for (rmi_link *link = &readers->choices; link;) {
        rmi_reload_slice_begin(scheduler, RMI_BY_CALL);
        for (int i = 0; i < CHOICES_PER_SLICE && (link = rmi_cursor_next(&cursor)) != NULL; i++)
            add_changed(scheduler, RMI_ITEM(link, rmi_read_name, link));
        started &= rmi_reload_slice_end(scheduler);
        if (link)
            rmi_scheduler_yield(scheduler);
    }
    rmi_cursor_close(&cursor);
    rmi_reload_slices_done(scheduler, RMI_BY_CALL);
    return started;
}
