/* Matches and literals as a deflate block with Huffman codes of its own (RFC 1951, 3.2.7). */
#ifndef VX_IO_DEFLATE_BLOCK_H
#define VX_IO_DEFLATE_BLOCK_H

#include <stddef.h>
#include <stdint.h>

/* A match; or, with a distance of 0, the literal byte `length`. */
typedef struct vx_token {
    uint16_t length, distance;
} vx_token;

/* Writes a block that is not the last, pads it to a byte with an empty one, and gives the bytes:
 * at most 6 for each token, and 600 more. */
size_t vx_write_deflate_block(unsigned char *out, const vx_token *tokens, size_t count);

#endif
