/* Reading ahead in an archive: in its own order, and with neighbours merged. */
#include "sources/archive/archive_read_ahead.h"

#include "base/os/read_ahead.h"

#define MOST_EXTENTS 32                  /* that are sorted together */
#define LARGEST_GAP ((uint64_t)32 << 10) /* reading this much in vain costs a disk less than another request */

bool rmi_archive_can_read_ahead(const rmi_archive *archive)
{
    return archive->read_ahead || archive->mapping.size || (archive->has_file && rmi_can_read_files_ahead());
}

/* A watched archive may have been replaced since the range was found, and an index may be damaged. */
static bool find_extent(rmi_archive *archive, const rm_file_range *range, uint32_t *number, rmi_archive_extent *extent)
{
    rmi_archive_file file = {.archive = archive};
    const rmi_archive_format *format = archive->format;
    if (format->find(archive, range->name, &file.number) != RM_OK ||
        !format->describe(archive, file.number, &file.entry))
        return false;
    if (range->offset > file.entry.size || range->size > file.entry.size - range->offset)
        return false;
    *number = file.number;
    *extent = format->locate(&file, range->offset, range->size);
    return extent->start < extent->end && extent->end <= archive->size;
}

/* Whether the entries are read in the order stored, with at most half of them left out. */
static bool is_forward_run(const uint32_t *numbers, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (numbers[i] < numbers[i - 1])
            return false;
    }
    return count > 1 && numbers[count - 1] - numbers[0] < 2 * count;
}

static void sort_extents(rmi_archive_extent *extents, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        rmi_archive_extent moved = extents[i];
        size_t at = i;
        for (; at > 0 && extents[at - 1].start > moved.start; at--)
            extents[at] = extents[at - 1];
        extents[at] = moved;
    }
}

/* Returns what the archive's own callback answered, if it has one. */
static bool hint_extent(const rmi_archive *archive, rmi_archive_extent extent)
{
    uint64_t size = extent.end - extent.start;
    if (archive->read_ahead)
        return archive->read_ahead(extent.start, size, archive->user);
    if (archive->has_file)
        rmi_file_read_ahead(archive->file, archive->file_offset + extent.start, size);
    else
        rmi_mapping_read_ahead(archive->bytes + extent.start, (size_t)size);
    return false;
}

static bool hint_extents(const rmi_archive *archive, rmi_archive_extent *extents, size_t count)
{
    sort_extents(extents, count);
    uint64_t mark = rmi_disk_mark();
    bool was_needed = false;
    for (size_t i = 0; i < count;) {
        rmi_archive_extent merged = extents[i];
        for (i++; i < count && extents[i].start <= merged.end + LARGEST_GAP; i++)
            merged.end = extents[i].end > merged.end ? extents[i].end : merged.end;
        was_needed |= hint_extent(archive, merged);
    }
    return archive->read_ahead ? was_needed : rmi_disk_was_read_since(mark);
}

bool rmi_archive_read_ahead(rmi_archive *archive, const rm_file_range *ranges, size_t count)
{
    bool was_needed = false;
    for (size_t next = 0; next < count;) {
        rmi_archive_extent extents[MOST_EXTENTS];
        uint32_t numbers[MOST_EXTENTS];
        size_t found = 0;
        for (; next < count && found < MOST_EXTENTS; next++)
            found += find_extent(archive, &ranges[next], &numbers[found], &extents[found]);
        /* The system reads ahead of a forward run by itself. Linux does that with larger pages than it takes for a
         * hint, and is then up to twice as fast. */
        bool is_forward = is_forward_run(numbers, found);
        if (is_forward && archive->has_file)
            rmi_file_expect_forward_reads(archive->file);
        if (!is_forward && found > 0)
            was_needed |= hint_extents(archive, extents, found);
    }
    return was_needed;
}
