#include "io/flate.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#ifdef VX_HAVE_LIBDEFLATE
#include <libdeflate.h>
#endif

#ifdef VX_HAVE_ISAL
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#endif

/* Both libraries count in 32 bits, and give these fields the same names. */
#define LEND_FLOW(codec, flow)                                                                     \
    ((codec)->next_in = (unsigned char *)(flow)->in, (codec)->next_out = (flow)->out,              \
     (codec)->avail_in = (uint32_t)vx_min((int64_t)(flow)->in_left, INT32_MAX),                    \
     (codec)->avail_out = (uint32_t)vx_min((int64_t)(flow)->out_left, INT32_MAX))

static void move_flow(vx_flow *flow, const unsigned char *in, unsigned char *out)
{
    *flow = (vx_flow){in, flow->in_left - (size_t)(in - flow->in), out,
                      flow->out_left - (size_t)(out - flow->out)};
}

#define fail_memory() vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for zlib")
#define fail_damaged() vx_fail(VOXCL_ERROR_FORMAT, "its compressed data are damaged")

#ifdef VX_HAVE_LIBDEFLATE

/* libdeflate always ends its stream. As zlib's gzjoin example shows, inflating it a block at a time
 * finds the last block's flag, to clear, and the last bit, to pad with an empty stored block. */
static voxcl_status leave_open(unsigned char *bytes, size_t *count)
{
    unsigned char unwanted[1 << 16];
    z_stream zlib = {.next_in = bytes, .avail_in = (uint32_t)*count};
    if (inflateInit2(&zlib, -MAX_WBITS) != Z_OK)
        return fail_memory();
    size_t start = 0, end = 0; /* of the latest block, in bits */
    int result = Z_OK;
    for (bool last = false; !last && result == Z_OK;) {
        zlib.next_out = unwanted;
        zlib.avail_out = sizeof unwanted;
        result = inflate(&zlib, Z_BLOCK);
        if (zlib.data_type & 128) {
            last = zlib.data_type & 64;
            start = end;
            end = 8 * zlib.total_in - (size_t)(zlib.data_type & 63);
        }
    }
    inflateEnd(&zlib);
    if (result != Z_OK)
        return fail_memory();
    bytes[start / 8] &= (unsigned char)~(1U << start % 8);
    bytes[end / 8] &= (unsigned char)((1U << end % 8) - 1);
    bytes[end / 8 + 1] = 0;
    *count = (end + 3 + 7) / 8 + 4;
    memcpy(bytes + *count - 4, (unsigned char[]){0, 0, 0xff, 0xff}, 4);
    return VOXCL_OK;
}

static voxcl_status deflate_tightly(vx_flow *flow)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(6);
    size_t count = compressor ? libdeflate_deflate_compress(compressor, flow->in, flow->in_left,
                                                            flow->out, flow->out_left - 8)
                              : 0;
    libdeflate_free_compressor(compressor);
    VX_TRY(count ? leave_open(flow->out, &count) : fail_memory());
    move_flow(flow, flow->in + flow->in_left, flow->out + count);
    return VOXCL_OK;
}

#else

static voxcl_status deflate_tightly(vx_flow *flow)
{
    z_stream zlib = {0};
    if (deflateInit2(&zlib, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK)
        return fail_memory();
    LEND_FLOW(&zlib, flow);
    const bool done = deflate(&zlib, Z_SYNC_FLUSH) == Z_OK && zlib.avail_out > 0;
    move_flow(flow, zlib.next_in, zlib.next_out);
    deflateEnd(&zlib);
    return done ? VOXCL_OK : fail_memory();
}

#endif

#ifdef VX_HAVE_ISAL

struct vx_inflater {
    struct inflate_state state;
};

vx_inflater *vx_inflater_create(vx_wrapper wrapper)
{
    static const int flags[] = {ISAL_GZIP, ISAL_ZLIB, ISAL_DEFLATE};
    vx_inflater *inflater = vx_alloc(1, sizeof *inflater);
    if (inflater) {
        isal_inflate_init(&inflater->state);
        inflater->state.crc_flag = flags[wrapper];
    }
    return inflater;
}

vx_inflater *vx_inflater_copy(vx_inflater *inflater)
{
    vx_inflater *copy = vx_alloc(1, sizeof *copy);
    if (copy)
        *copy = *inflater;
    return copy;
}

void vx_inflater_free(vx_inflater *inflater)
{
    free(inflater);
}

voxcl_status vx_inflater_run(vx_inflater *inflater, vx_flow *flow, bool *ended)
{
    struct inflate_state *state = &inflater->state;
    LEND_FLOW(state, flow);
    const int result = isal_inflate(state);
    move_flow(flow, state->next_in, state->next_out);
    *ended = state->block_state == ISAL_BLOCK_FINISH;
    return result == ISAL_DECOMP_OK ? VOXCL_OK : fail_damaged();
}

static voxcl_status deflate_quickly(vx_flow *flow)
{
    struct {
        struct isal_zstream stream;
        unsigned char tables[ISAL_DEF_LVL2_DEFAULT];
    } *isal = vx_alloc(1, sizeof *isal);
    if (!isal)
        return VOXCL_ERROR_MEMORY;
    struct isal_zstream *stream = &isal->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 2;
    stream->level_buf = isal->tables;
    stream->level_buf_size = sizeof isal->tables;
    stream->flush = FULL_FLUSH;
    LEND_FLOW(stream, flow);
    const bool done = isal_deflate_stateless(stream) == COMP_OK;
    if (done)
        move_flow(flow, stream->next_in, stream->next_out);
    free(isal);
    return done ? VOXCL_OK : deflate_tightly(flow);
}

/* On measured data the quick way is within a few per cent of the tight one, but on masks and labels
 * it gives twice the size. So where a sample shrinks a lot, both are tried on it. */
voxcl_status vx_deflate_blocks(vx_flow *flow)
{
    const size_t count = (size_t)vx_min((int64_t)flow->in_left, 1 << 14);
    const vx_flow sample = {flow->in + (flow->in_left - count) / 2, count, flow->out,
                            flow->out_left};
    vx_flow quick = sample, tight = sample;
    VX_TRY(deflate_quickly(&quick));
    if ((size_t)(quick.out - sample.out) > count / 3)
        return deflate_quickly(flow);
    VX_TRY(deflate_tightly(&tight));
    const bool pays = 10 * (quick.out - sample.out) > 11 * (tight.out - sample.out);
    return pays ? deflate_tightly(flow) : deflate_quickly(flow);
}

uint32_t vx_checksum(vx_wrapper wrapper, const void *bytes, size_t count)
{
    return wrapper == VX_GZIP ? crc32_gzip_refl(0, bytes, count) : isal_adler32(1, bytes, count);
}

#else

struct vx_inflater {
    z_stream zlib;
};

static vx_inflater *started(vx_inflater *inflater, int result)
{
    if (result == Z_OK)
        return inflater;
    free(inflater);
    (void)fail_memory();
    return NULL;
}

vx_inflater *vx_inflater_create(vx_wrapper wrapper)
{
    static const int bits[] = {MAX_WBITS + 16, MAX_WBITS, -MAX_WBITS};
    vx_inflater *inflater = vx_alloc(1, sizeof *inflater);
    return inflater ? started(inflater, inflateInit2(&inflater->zlib, bits[wrapper])) : NULL;
}

vx_inflater *vx_inflater_copy(vx_inflater *inflater)
{
    vx_inflater *copy = vx_alloc(1, sizeof *copy);
    return copy ? started(copy, inflateCopy(&copy->zlib, &inflater->zlib)) : NULL;
}

void vx_inflater_free(vx_inflater *inflater)
{
    if (inflater)
        inflateEnd(&inflater->zlib);
    free(inflater);
}

voxcl_status vx_inflater_run(vx_inflater *inflater, vx_flow *flow, bool *ended)
{
    z_stream *zlib = &inflater->zlib;
    LEND_FLOW(zlib, flow);
    const int result = inflate(zlib, Z_NO_FLUSH);
    move_flow(flow, zlib->next_in, zlib->next_out);
    *ended = result == Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        return fail_memory();
    return *ended || result == Z_OK || result == Z_BUF_ERROR ? VOXCL_OK : fail_damaged();
}

voxcl_status vx_deflate_blocks(vx_flow *flow)
{
    return deflate_tightly(flow);
}

uint32_t vx_checksum(vx_wrapper wrapper, const void *bytes, size_t count)
{
    return (uint32_t)(wrapper == VX_GZIP ? crc32_z(0, bytes, count) : adler32_z(1, bytes, count));
}

#endif

uint32_t vx_join_checksums(vx_wrapper wrapper, uint32_t first, uint32_t second, size_t count)
{
    return (uint32_t)(wrapper == VX_GZIP ? crc32_combine(first, second, (z_off_t)count)
                                         : adler32_combine(first, second, (z_off_t)count));
}
