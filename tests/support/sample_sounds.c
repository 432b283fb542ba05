/* Sound files for tests. */
#include "samples.h"

#include <string.h>

rm_writer sample_wav(wav_shape shape, const void *data, size_t size)
{
    uint32_t format_size = shape.extensible ? 40 : 16, frame_size = shape.channels * ((shape.bits + 7u) / 8);
    rm_writer file = {0};
    rm_write_bytes(&file, "RIFF", 4);
    rm_write_count(&file, 20 + format_size + shape.before_data.size + size + shape.after_data.size);
    rm_write_bytes(&file, "WAVEfmt ", 8);
    rm_write_u32(&file, format_size);
    rm_write_u16(&file, shape.extensible ? 0xfffe : shape.tag);
    rm_write_u16(&file, shape.channels);
    rm_write_u32(&file, 22050);
    rm_write_u32(&file, 22050 * frame_size);
    rm_write_u16(&file, (uint16_t)frame_size);
    rm_write_u16(&file, shape.bits);
    if (shape.extensible) {
        rm_write_u16(&file, 22);
        rm_write_u16(&file, shape.bits);
        rm_write_u32(&file, 0);
        rm_write_u32(&file, shape.tag);
        rm_write_bytes(&file, "\0\0\x10\0\x80\0\0\xaa\0\x38\x9b\x71", 12);
    }
    rm_write_bytes(&file, shape.before_data.data, shape.before_data.size);
    rm_write_bytes(&file, "data", 4);
    rm_write_count(&file, size);
    rm_write_bytes(&file, data, size);
    rm_write_bytes(&file, shape.after_data.data, shape.after_data.size);
    return file;
}

void mend_ogg_checksums(uint8_t *ogg, size_t size)
{
    enum { CHECKSUM_AT = 22, HEADER_SIZE = 27 };
    for (size_t at = 0, page_size; at + HEADER_SIZE <= size; at += page_size) {
        uint8_t *page = ogg + at;
        size_t segments = page[HEADER_SIZE - 1];
        page_size = HEADER_SIZE + segments;
        for (size_t i = 0; i < segments && page_size <= size - at; i++)
            page_size += page[HEADER_SIZE + i];
        if (page_size > size - at)
            return;
        memset(page + CHECKSUM_AT, 0, 4);
        uint32_t crc = 0;
        for (size_t i = 0; i < page_size; i++) {
            crc ^= (uint32_t)page[i] << 24;
            for (int bit = 0; bit < 8; bit++)
                crc = crc << 1 ^ (crc >> 31) * 0x04c11db7u;
        }
        for (size_t i = 0; i < 4; i++)
            page[CHECKSUM_AT + i] = (uint8_t)(crc >> 8 * i);
    }
}

#if HAS_VORBIS_ENCODER

#include <vorbis/vorbisenc.h>

#include <math.h>

static void flush_pages(rm_writer *file, ogg_stream_state *stream)
{
    for (ogg_page page; ogg_stream_flush(stream, &page);) {
        rm_write_bytes(file, page.header, (size_t)page.header_len);
        rm_write_bytes(file, page.body, (size_t)page.body_len);
    }
}

static void encode_tones(rm_writer *file, vorbis_dsp_state *encoder, ogg_stream_state *stream, long frames)
{
    vorbis_block block;
    vorbis_block_init(encoder, &block);
    for (long done = 0, step = 1; step > 0; done += step) {
        step = frames - done < 4096 ? frames - done : 4096;
        float **buffer = vorbis_analysis_buffer(encoder, 4096);
        for (int channel = 0; channel < encoder->vi->channels; channel++)
            for (long i = 0; i < step; i++)
                buffer[channel][i] = (float)(sin((double)(done + i) / 70) * (channel + 1) / 10);
        vorbis_analysis_wrote(encoder, (int)step);
        for (ogg_packet packet; vorbis_analysis_blockout(encoder, &block) == 1;) {
            vorbis_analysis(&block, &packet);
            ogg_stream_packetin(stream, &packet);
        }
        flush_pages(file, stream);
    }
    vorbis_block_clear(&block);
}

void append_ogg(rm_writer *file, int channels, long frames)
{
    vorbis_info info;
    vorbis_comment comment;
    vorbis_dsp_state encoder;
    ogg_stream_state stream;
    ogg_packet headers[3];
    vorbis_info_init(&info);
    vorbis_encode_setup_vbr(&info, channels, 44100, 0.6f);
    /* The encoder's coupled mode for 5.1 codes the low-frequency channel too coarsely to keep its loudness. */
    vorbis_encode_ctl(&info, OV_ECTL_COUPLING_SET, &(int){0});
    vorbis_encode_setup_init(&info);
    vorbis_comment_init(&comment);
    vorbis_analysis_init(&encoder, &info);
    ogg_stream_init(&stream, (int)file->size + 1);
    vorbis_analysis_headerout(&encoder, &comment, &headers[0], &headers[1], &headers[2]);
    for (int i = 0; i < 3; i++)
        ogg_stream_packetin(&stream, &headers[i]);
    flush_pages(file, &stream);
    encode_tones(file, &encoder, &stream, frames);
    ogg_stream_clear(&stream);
    vorbis_dsp_clear(&encoder);
    vorbis_comment_clear(&comment);
    vorbis_info_clear(&info);
}

#endif
