/* bzip2 data as a stream, on libbz2. */
#include "io/stream.h"

#ifdef VX_HAVE_BZIP2

#include <bzlib.h>

typedef struct unzipped {
    vx_stream stream;
    vx_stream *file;
    int64_t first_input, input;
    bz_stream codec;
    char buffer[1 << 16];
} unzipped;

static voxcl_status restart_codec(unzipped *in)
{
    BZ2_bzDecompressEnd(&in->codec);
    if (BZ2_bzDecompressInit(&in->codec, 0, 0) != BZ_OK)
        return vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for bzip2");
    return VOXCL_OK;
}

static voxcl_status seek(vx_stream *stream, int64_t offset)
{
    unzipped *in = (unzipped *)stream;
    if (stream->position <= offset)
        return VOXCL_OK;
    stream->position = in->codec.avail_in = 0;
    in->input = in->first_input;
    return restart_codec(in);
}

static voxcl_status refill(unzipped *in)
{
    const int64_t count = vx_clamp(in->file->most - in->input, 0, sizeof in->buffer);
    in->codec.next_in = in->buffer;
    in->codec.avail_in = (unsigned)count;
    in->input += count;
    return vx_stream_read(in->file, in->input - count, in->buffer, (size_t)count);
}

static voxcl_status decode(vx_stream *stream, void *bytes, size_t count)
{
    unzipped *in = (unzipped *)stream;
    bz_stream *codec = &in->codec;
    codec->next_out = bytes;
    for (const char *end = codec->next_out + count; codec->next_out < end;) {
        if (codec->avail_in == 0)
            VX_TRY(refill(in));
        const bool starved = codec->avail_in == 0;
        codec->avail_out = (unsigned)vx_min(end - codec->next_out, INT32_MAX);
        const int result = BZ2_bzDecompress(codec);
        if (result == BZ_STREAM_END) /* parallel compressors join several */
            VX_TRY(restart_codec(in));
        else if (result != BZ_OK)
            return vx_fail(VOXCL_ERROR_FORMAT, "its compressed data are damaged");
        if (starved && codec->avail_out > 0)
            return vx_fail_cut_short();
    }
    return VOXCL_OK;
}

static void close_unzipped(vx_stream *stream)
{
    BZ2_bzDecompressEnd(&((unzipped *)stream)->codec);
}

vx_stream *vx_bzip2_open(vx_file *file, int64_t offset)
{
    enum {
        RATIO = 1500000
    }; /* 45 MB of zeros take 32 bytes */
    static const vx_stream_kind kind = {.seek = seek, .decode = decode, .close = close_unzipped};
    unzipped *in =
        vx_stream_create(&kind, sizeof *in, vx_most_from(file->stream.most - offset, RATIO));
    if (!in)
        return NULL;
    in->file = &file->stream;
    in->first_input = offset;
    return &in->stream;
}

#else

vx_stream *vx_bzip2_open(vx_file *file, int64_t offset)
{
    (void)file, (void)offset;
    (void)vx_fail_left_out("bzip2", "libbz2-dev");
    return NULL;
}

#endif
