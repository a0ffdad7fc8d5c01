/* Where a PNG file's chunks lie. */
#ifndef VX_IO_PNG_CHUNKS_H
#define VX_IO_PNG_CHUNKS_H

#include "io/format.h"

typedef struct vx_png_chunk {
    char name[5];
    vx_extent data;
} vx_png_chunk;

typedef VX_LIST(vx_png_chunk) vx_png_chunks;

static inline bool vx_png_chunk_is(const vx_png_chunk *chunk, const char *name)
{
    return strcmp(chunk->name, name) == 0;
}

/* Fails if the file ends before its pixels do, so the list always holds an IDAT chunk. */
voxcl_status vx_png_list_chunks(vx_stream *file, vx_png_chunks *chunks);

/* The bytes of compressed pixels, in all frames. */
int64_t vx_png_stored_bytes(const vx_png_chunks *chunks);

/* Takes the unit, and the keys of our own, from the text chunks that are not compressed. */
voxcl_status vx_png_take_text(vx_source *source, const vx_png_chunks *chunks);

#endif
