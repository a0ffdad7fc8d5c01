#include "io/formats/png/feed.h"

#include <string.h>

#include "io/flate.h"
#include "io/formats/png/shared.h"

enum {
    SIGNATURE = 8,
    CHUNK_FRAME = 12, /* a length and a name before the data, and a CRC after */
    LONGEST_BLOCK = 65535,
};

typedef struct pixel_chunk {
    int64_t offset; /* of its data in the file */
    int64_t end;    /* in the data of all of them */
} pixel_chunk;

struct vx_png_feed {
    vx_stream joined; /* the data of the pixel chunks */
    vx_stream *file, *inflated;
    VX_LIST(pixel_chunk) chunks;
    int64_t passed; /* of the file's bytes before the pixels */
    int64_t fed;    /* of the inflated bytes */
    uint32_t checksum;
    size_t next, count; /* in `chunk` */
    unsigned char chunk[CHUNK_FRAME + 2 + 5 + LONGEST_BLOCK + 4];
};

static voxcl_status read_joined(vx_stream *stream, int64_t offset, void *bytes, size_t count)
{
    const vx_png_feed *feed = (vx_png_feed *)stream;
    const pixel_chunk *chunks = feed->chunks.items;
    size_t i = 0;
    for (size_t step = (size_t)1 << 40; step > 0; step /= 2)
        if (i + step < feed->chunks.count && chunks[i + step - 1].end <= offset)
            i += step;
    for (int64_t done = 0, now; done < (int64_t)count; done += now, i++) {
        const int64_t within = offset + done - (i ? chunks[i - 1].end : 0);
        now = vx_min(chunks[i].end - offset, (int64_t)count) - done;
        VX_TRY(vx_stream_read(feed->file, chunks[i].offset + within, (char *)bytes + done,
                              (size_t)now));
    }
    return VOXCL_OK;
}

static voxcl_status list_chunks(vx_png_feed *feed)
{
    unsigned char head[8];
    for (int64_t at = SIGNATURE, length;; at += CHUNK_FRAME + length) {
        VX_TRY(vx_stream_read(feed->file, at, head, sizeof head));
        length = (int64_t)vx_load_uint(head, 4, true);
        if (memcmp(head + 4, "IDAT", 4) == 0) {
            feed->joined.most += length;
            VX_TRY(VX_PUSH(feed->chunks, (pixel_chunk){at + 8, feed->joined.most}));
        } else if (feed->chunks.count > 0) {
            return VOXCL_OK;
        }
    }
}

/* From IHDR: the rows of each interlace pass, each with a byte that names its filter. */
static int64_t inflated_size(const unsigned char header[13])
{
    static const int channels[8] = {1, 0, 3, 1, 2, 0, 4};
    static const struct pass {
        int x, y, across, down;
    } whole = {0, 0, 1, 1}, passes[] = {{0, 0, 8, 8}, {4, 0, 8, 8}, {0, 4, 4, 8}, {2, 0, 4, 4},
                                        {0, 2, 2, 4}, {1, 0, 2, 2}, {0, 1, 1, 2}};
    const int bits = header[8] * channels[header[9] & 7];
    int64_t size = 0;
    for (size_t i = 0; i < (header[12] ? VX_COUNT(passes) : 1); i++) {
        const struct pass *p = header[12] ? &passes[i] : &whole;
        const int64_t columns =
            vx_divide_up((int64_t)vx_load_uint(header, 4, true) - p->x, p->across);
        const int64_t rows =
            vx_divide_up((int64_t)vx_load_uint(header + 4, 4, true) - p->y, p->down);
        if (columns > 0)
            size += vx_min(vx_most_from(rows, 1 + vx_divide_up(columns * bits, 8)), INT64_MAX / 8);
    }
    return size;
}

static voxcl_status start(vx_png_feed *feed)
{
    unsigned char header[13];
    VX_TRY(vx_stream_read(feed->file, SIGNATURE + 8, header, sizeof header));
    if (vx_load_uint(header, 4, true) > LONGEST_SIDE ||
        vx_load_uint(header + 4, 4, true) > LONGEST_SIDE)
        return vx_fail_unsupported("it is wider or higher than the limit of %d", LONGEST_SIDE);
    VX_TRY(list_chunks(feed));
    feed->inflated = vx_inflate_open(&feed->joined, 0, VX_ZLIB);
    return feed->inflated ? vx_stream_expect(feed->inflated, 0, inflated_size(header))
                          : vx_failed();
}

vx_png_feed *vx_png_feed_open(vx_stream *file)
{
    static const vx_stream_kind kind = {.read = read_joined};
    vx_png_feed *feed = vx_stream_create(&kind, sizeof *feed, 0);
    if (!feed)
        return NULL;
    feed->file = file;
    if (start(feed) == VOXCL_OK)
        return feed;
    vx_png_feed_close(feed);
    return NULL;
}

void vx_png_feed_close(vx_png_feed *feed)
{
    if (!feed)
        return;
    vx_stream_close(feed->inflated);
    free(feed->chunks.items);
    free(feed);
}

void vx_png_feed_rewind(vx_png_feed *feed)
{
    feed->passed = feed->fed = 0;
    feed->next = feed->count = 0;
}

/* An IDAT chunk with one stored block; the first has zlib's header, and the last its checksum. */
static voxcl_status make_chunk(vx_png_feed *feed)
{
    const int64_t left = feed->inflated->end - feed->fed;
    if (left == 0)
        return vx_fail_cut_short();
    const size_t count = (size_t)vx_min(left, LONGEST_BLOCK);
    const bool first = feed->fed == 0, last = left <= LONGEST_BLOCK;
    memcpy(feed->chunk + 4, (unsigned char[]){'I', 'D', 'A', 'T', 0x78, 0x01}, 6);
    unsigned char *block = feed->chunk + (first ? 10 : 8), *data = block + 5;
    block[0] = last;
    vx_store_uint(block + 1, 4, false, count | ~count << 16);
    VX_TRY(vx_stream_read(feed->inflated, feed->fed, data, count));
    feed->fed += (int64_t)count;
    const uint32_t checksum = vx_checksum(VX_ZLIB, data, count);
    feed->checksum = first ? checksum : vx_join_checksums(VX_ZLIB, feed->checksum, checksum, count);
    vx_store_uint(data + count, 4, true, feed->checksum);
    feed->next = 0;
    feed->count = (size_t)(data - feed->chunk) + count + (last ? 8 : 4);
    vx_store_uint(feed->chunk, 4, true, feed->count - CHUNK_FRAME);
    return VOXCL_OK;
}

voxcl_status vx_png_feed_read(vx_png_feed *feed, unsigned char *bytes, size_t count)
{
    size_t done = (size_t)vx_min((int64_t)count, feed->chunks.items[0].offset - 8 - feed->passed);
    VX_TRY(vx_stream_read(feed->file, feed->passed, bytes, done));
    feed->passed += (int64_t)done;
    for (size_t now; done < count; done += now, feed->next += now) {
        if (feed->next == feed->count)
            VX_TRY(make_chunk(feed));
        now = (size_t)vx_min((int64_t)(count - done), (int64_t)(feed->count - feed->next));
        memcpy(bytes + done, feed->chunk + feed->next, now);
    }
    return VOXCL_OK;
}
