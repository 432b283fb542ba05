/* Reading a compressed zip entry piece by piece. */
#ifndef RMI_SOURCES_ZIP_STREAM_H
#define RMI_SOURCES_ZIP_STREAM_H

#include "compress/codec.h"
#include "sources/zip/zip_record.h"

/* Where an entry's stored bytes are, and what decodes them. */
typedef struct rmi_zip_data {
    const rmi_archive *archive;
    const rmi_zip_entry *entry;
    uint64_t offset;        /* in the archive */
    const rmi_codec *codec; /* NULL if it is not compressed */
} rmi_zip_data;

typedef struct rmi_zip_stream rmi_zip_stream;

/* A stream of the entry's first `size` bytes. `whole` is as in rmi_decoder_desc. NULL without memory. */
rmi_zip_stream *rmi_zip_stream_open(const rmi_zip_data *data, uint64_t size, bool whole);
/* With a size of 0, it only decodes up to the offset. */
rm_result rmi_zip_stream_read(rmi_zip_stream *stream, uint64_t offset, uint8_t *buffer, size_t size);
/* NULL is ignored. */
void rmi_zip_stream_close(rmi_zip_stream *stream);

#endif
