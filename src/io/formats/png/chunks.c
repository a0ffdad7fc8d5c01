#include "io/formats/png/chunks.h"

#include "io/formats/common/keys.h"
#include "io/formats/png/shared.h"

enum {
    SIGNATURE = 8,
    MOST_CHUNKS = 1 << 24,
    LONGEST_TEXT = 1 << 12,
};

static bool holds_pixels(const vx_png_chunk *chunk)
{
    return vx_png_chunk_is(chunk, "IDAT") || vx_png_chunk_is(chunk, "fdAT");
}

/* A chunk is a length and a name, then its data, then a CRC. */
voxcl_status vx_png_list_chunks(vx_stream *file, vx_png_chunks *chunks)
{
    bool has_pixels = false, past_pixels = false;
    for (int64_t at = SIGNATURE; !past_pixels || at + 8 <= file->most;) {
        unsigned char head[8];
        VX_TRY(vx_stream_read(file, at, head, sizeof head));
        vx_png_chunk chunk = {.data = {at + 8, (int64_t)vx_load_uint(head, 4, true)}};
        memcpy(chunk.name, head + 4, 4);
        at += 12 + chunk.data.length;
        if (vx_png_chunk_is(&chunk, "IEND") || (at > file->most && past_pixels))
            break;
        if (chunks->count == MOST_CHUNKS)
            return vx_fail_unsupported("it has more than the limit of %d chunks", MOST_CHUNKS);
        const bool is_idat = vx_png_chunk_is(&chunk, "IDAT"); /* not fdAT, a later frame's */
        past_pixels |= has_pixels && !is_idat;
        has_pixels |= is_idat;
        VX_TRY(VX_PUSH(*chunks, chunk));
    }
    return has_pixels ? VOXCL_OK : vx_fail_format("it has no pixels: there is no IDAT chunk");
}

int64_t vx_png_stored_bytes(const vx_png_chunks *chunks)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < chunks->count; i++)
        bytes += holds_pixels(&chunks->items[i]) ? chunks->items[i].data.length : 0;
    return bytes;
}

/* In both tEXt and iTXt, the keyword comes first and the text follows the last zero. */
voxcl_status vx_png_take_text(vx_source *source, const vx_png_chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++) {
        const vx_png_chunk *chunk = &chunks->items[i];
        const bool international = vx_png_chunk_is(chunk, "iTXt");
        if ((!international && !vx_png_chunk_is(chunk, "tEXt")) ||
            chunk->data.length > LONGEST_TEXT)
            continue;
        char keyword[LONGEST_TEXT + 2] = "";
        VX_TRY(vx_stream_read(&source->file->stream, chunk->data.offset, keyword,
                              (size_t)chunk->data.length));
        const char *text = keyword + chunk->data.length;
        while (text > keyword && text[-1])
            text--;
        if (text == keyword || (international && keyword[strlen(keyword) + 1]))
            continue;
        if (strcmp(keyword, UNIT_KEY) == 0)
            vx_set_unit(&source->info, text);
        VX_TRY(vx_take_key(source, keyword, text));
    }
    return VOXCL_OK;
}
