/* The length of an Ogg sound, and the places that a seek can start from. */
#ifndef RMI_SOUND_OGG_INDEX_H
#define RMI_SOUND_OGG_INDEX_H

#include "base/array.h"
#include "types/sound/ogg/ogg_packets.h"

/* A page that decoding can start from. */
typedef struct rmi_ogg_point {
    uint64_t offset;
    int64_t frame; /* where the first audio packet that starts on it ends; negative in frames that are dropped */
} rmi_ogg_point;

typedef struct rmi_ogg_link {
    size_t first_point, point_count; /* the first is the link's first page */
    uint64_t end_frame;              /* exclusive; the next link starts there */
} rmi_ogg_link;

typedef struct rmi_ogg_index {
    RMI_ARRAY(rmi_ogg_link) links;
    RMI_ARRAY(rmi_ogg_point) points; /* a few thousand at most, however long the file is */
} rmi_ogg_index;

/* Reads the whole file, without decoding it, and sets the decoder's info. A failure sets the last error. */
rm_result rmi_ogg_index_build(rmi_ogg_index *index, rmi_ogg_reader *reader);

void rmi_ogg_index_free(rmi_ogg_index *index, const rm_allocator *allocator);

#endif
