#include "io/jpeg_decoder.h"

#ifdef VX_HAVE_JPEG

#include <string.h>

#include <jerror.h>

#include "io/row_buffer.h"

enum {
    PIXELS_PER_BYTE = 1024, /* a block of 64 takes at least a bit, and may stand for two */
    MOST_SCANS = 500,       /* each costs a pass over the picture; encoders write about ten */
};

static void on_error(j_common_ptr codec)
{
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    const int code = codec->err->msg_code;
    const bool beyond = code == JERR_BAD_PRECISION || code == JERR_SOF_UNSUPPORTED;
    vx_set_error(code == JERR_OUT_OF_MEMORY ? VOXCL_ERROR_MEMORY
                 : beyond                   ? VOXCL_ERROR_UNSUPPORTED
                                            : VOXCL_ERROR_FORMAT,
                 "libjpeg reports: %s", message);
    longjmp(((vx_jpeg_errors *)codec->err)->escape, 1);
}

/* After these warnings libjpeg would make up the missing pixels. */
static void on_message(j_common_ptr codec, int level)
{
    const int code = codec->err->msg_code;
    if (level < 0 && (code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                      code == JWRN_MUST_RESYNC || code == JWRN_JPEG_EOF))
        on_error(codec);
}

struct jpeg_error_mgr *vx_jpeg_catch_errors(vx_jpeg_errors *errors)
{
    jpeg_std_error(&errors->manager);
    errors->manager.error_exit = on_error;
    errors->manager.emit_message = on_message;
    return &errors->manager;
}

typedef struct decoder {
    vx_stream stream;
    vx_stream *input;
    int64_t offset;
    bool rgb;
    struct jpeg_decompress_struct codec;
    struct jpeg_source_mgr source;
    struct jpeg_progress_mgr progress;
    vx_jpeg_errors errors;
    vx_row_buffer rows;
    unsigned char *inks; /* a row of CMYK */
    unsigned char buffer[1 << 16];
} decoder;

static boolean fill_input(j_decompress_ptr codec)
{
    decoder *in = codec->client_data;
    const int64_t count = vx_clamp(in->input->most - in->offset, 1, sizeof in->buffer);
    if (vx_stream_read(in->input, in->offset, in->buffer, (size_t)count) != VOXCL_OK)
        longjmp(in->errors.escape, 1);
    in->offset += count;
    in->source.next_input_byte = in->buffer;
    in->source.bytes_in_buffer = (size_t)count;
    return TRUE;
}

static void skip_input(j_decompress_ptr codec, long count)
{
    decoder *in = codec->client_data;
    in->offset += vx_max(count, 0) - (int64_t)in->source.bytes_in_buffer;
    in->source.bytes_in_buffer = 0;
}

static void do_nothing(j_decompress_ptr codec)
{
    (void)codec;
}

static void count_scans(j_common_ptr codec)
{
    decoder *in = codec->client_data;
    if (in->codec.input_scan_number <= MOST_SCANS)
        return;
    vx_set_error(VOXCL_ERROR_FORMAT, "it has more than the limit of %d scans", MOST_SCANS);
    longjmp(in->errors.escape, 1);
}

static voxcl_status read_header(decoder *in)
{
    struct jpeg_decompress_struct *codec = &in->codec;
    jpeg_destroy_decompress(codec);
    codec->err = vx_jpeg_catch_errors(&in->errors);
    codec->client_data = in;
    if (setjmp(in->errors.escape))
        return vx_failed();
    jpeg_create_decompress(codec);
    in->offset = 0;
    in->source = (struct jpeg_source_mgr){
        NULL, 0, do_nothing, fill_input, skip_input, jpeg_resync_to_restart, do_nothing};
    in->progress.progress_monitor = count_scans;
    codec->src = &in->source;
    codec->progress = &in->progress;
    jpeg_read_header(codec, TRUE);
    if (in->rgb && codec->num_components == 3 && !codec->saw_JFIF_marker &&
        !codec->saw_Adobe_marker)
        codec->jpeg_color_space = JCS_RGB;
    return VOXCL_OK;
}

static voxcl_status seek(vx_stream *stream, int64_t offset)
{
    decoder *in = (decoder *)stream;
    if (stream->position <= offset)
        return VOXCL_OK;
    VX_TRY(read_header(in));
    if (setjmp(in->errors.escape))
        return vx_failed();
    jpeg_start_decompress(&in->codec);
    stream->position = 0;
    return VOXCL_OK;
}

/* Adobe's programs, which write nearly all CMYK files, store the inks inverted. */
static void mix_inks(const decoder *in, unsigned char *rgb)
{
    const int flip = in->codec.saw_Adobe_marker ? 0 : 255;
    for (size_t x = 0; x < in->codec.output_width; x++)
        for (size_t c = 0; c < 3; c++)
            rgb[3 * x + c] =
                (unsigned char)(((in->inks[4 * x + c] ^ flip) * (in->inks[4 * x + 3] ^ flip) +
                                 127) /
                                255);
}

static voxcl_status decode_row(vx_stream *stream, unsigned char *row)
{
    decoder *in = (decoder *)stream;
    if (setjmp(in->errors.escape))
        return vx_failed();
    jpeg_read_scanlines(&in->codec, (unsigned char *[]){in->inks ? in->inks : row}, 1);
    if (in->inks)
        mix_inks(in, row);
    return VOXCL_OK;
}

static voxcl_status decode(vx_stream *stream, void *bytes, size_t count)
{
    return vx_decode_rows(stream, &((decoder *)stream)->rows, decode_row, bytes, count);
}

/* A whole file usually ends with the end-of-image marker. */
static bool seems_short(vx_stream *stream)
{
    vx_stream *input = ((decoder *)stream)->input;
    unsigned char end[2];
    return vx_stream_read(input, input->most - 2, end, 2) != VOXCL_OK ||
           memcmp(end, "\xff\xd9", 2) != 0;
}

static void close_decoder(vx_stream *stream)
{
    decoder *in = (decoder *)stream;
    jpeg_destroy_decompress(&in->codec);
    free(in->rows.partial);
    free(in->inks);
}

static voxcl_status describe(decoder *in, int64_t *shape)
{
    VX_TRY(read_header(in));
    const int components = in->codec.num_components;
    shape[VOXCL_X] = in->codec.image_width;
    shape[VOXCL_Y] = in->codec.image_height;
    shape[VOXCL_C] = components == 4 ? 3 : components;
    in->rows.size = (size_t)(shape[VOXCL_X] * shape[VOXCL_C]);
    in->stream.most = shape[VOXCL_Y] * (int64_t)in->rows.size;
    if (!in->codec.arith_code &&
        shape[VOXCL_X] * shape[VOXCL_Y] > vx_most_from(in->input->most, PIXELS_PER_BYTE))
        return vx_fail_too_small();
    if (shape[VOXCL_X] * shape[VOXCL_Y] > vx_most_from(in->input->most, VX_GREATEST_RATIO))
        return vx_fail_too_small();
    if (components == 4)
        in->inks = vx_alloc(in->codec.image_width, 4);
    return components != 4 || in->inks ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

vx_stream *vx_jpeg_open(vx_stream *input, bool rgb, int64_t shape[VOXCL_AXES])
{
    static const vx_stream_kind kind = {
        .seek = seek, .decode = decode, .seems_short = seems_short, .close = close_decoder};
    decoder *in = vx_stream_create(&kind, sizeof *in, 0);
    if (!in)
        return NULL;
    in->input = input;
    in->rgb = rgb;
    if (describe(in, shape) == VOXCL_OK)
        return &in->stream;
    vx_stream_close(&in->stream);
    return NULL;
}

#else

vx_stream *vx_jpeg_open(vx_stream *input, bool rgb, int64_t shape[VOXCL_AXES])
{
    (void)input, (void)rgb, (void)shape;
    (void)vx_fail_left_out("JPEG", VX_JPEG_PACKAGE);
    return NULL;
}

#endif
