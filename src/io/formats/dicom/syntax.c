/* Transfer syntaxes (PS3.5 section 10 and annex A), and the two codecs that need only a few lines.
 */
#include <inttypes.h>

#include "io/formats/dicom/dicom.h"
#include "io/jpeg_decoder.h"

voxcl_status vx_dicom_check_size(const vx_dicom_pixels *form, int64_t columns, int64_t rows,
                                 int64_t samples, int bits)
{
    if (columns == form->columns && rows == form->rows && samples == form->samples &&
        bits <= form->bits_allocated)
        return VOXCL_OK;
    return vx_fail_format("its compressed frame is %" PRId64 "x%" PRId64 " with %" PRId64
                          " samples of %d bits, which is not what its header says",
                          columns, rows, samples, bits);
}

/* PackBits, to every `step`th byte. False if the input runs out. */
static bool unpack_segment(const unsigned char *in, const unsigned char *end, unsigned char *out,
                           int64_t count, int64_t step)
{
    while (count > 0 && end - in >= 2) {
        const int code = *in++;
        const bool literal = code < 128;
        const int64_t run = vx_min(literal ? code + 1 : code == 128 ? 0 : 257 - code, count);
        if (literal && run > end - in)
            return false;
        for (int64_t i = 0; i < run; i++)
            out[i * step] = in[literal ? i : 0];
        in += literal ? run : code != 128;
        count -= run;
        out += count > 0 ? run * step : 0;
    }
    return count == 0;
}

/* Annex G: a segment for each byte of each sample, the highest byte first. */
static voxcl_status decode_rle(const unsigned char *bytes, size_t count, vx_dicom_pixels *form,
                               unsigned char *pixels)
{
    const int64_t size = form->bits_allocated / 8, segments = size * form->samples;
    bool whole = count >= 64 && segments < 16 && (int64_t)vx_load_uint(bytes, 4, false) == segments;
    for (int64_t i = 0; whole && i < segments; i++) {
        const uint64_t from = vx_load_uint(bytes + 4 + 4 * i, 4, false);
        const uint64_t to = i + 1 < segments ? vx_load_uint(bytes + 8 + 4 * i, 4, false) : count;
        const int64_t place = VX_BIG_ENDIAN ? i : i / size * size + size - 1 - i % size;
        whole = from <= to && to <= count &&
                unpack_segment(bytes + from, bytes + to, pixels + place, form->rows * form->columns,
                               segments);
    }
    form->planar = false;
    return whole ? VOXCL_OK : vx_fail_format("its run-length encoded pixels are damaged");
}

static voxcl_status decode_jpeg(const unsigned char *bytes, size_t count, vx_dicom_pixels *form,
                                unsigned char *pixels)
{
    vx_memory_stream input = vx_memory_stream_of(bytes, count);
    int64_t n[VOXCL_AXES];
    vx_stream *rows = vx_jpeg_open(&input.stream, strcmp(form->photometric, "RGB") == 0, n);
    voxcl_status status =
        rows ? vx_dicom_check_size(form, n[VOXCL_X], n[VOXCL_Y], n[VOXCL_C], 8) : vx_failed();
    if (status == VOXCL_OK)
        status = vx_stream_read(rows, 0, pixels, (size_t)rows->most);
    vx_stream_close(rows);
    form->planar = false;
    form->bits_allocated = 8;
    if (form->samples == 3)
        memcpy(form->photometric, "RGB", 4);
    return status;
}

#ifdef VX_HAVE_JPEG
#define JPEG .decode = decode_jpeg, .greatest_ratio = 4096
#else
#define JPEG .decode = decode_jpeg, .name = "JPEG", .package = VX_JPEG_PACKAGE
#endif
#ifdef VX_HAVE_CHARLS
#define JPEG_LS .decode = vx_decode_jpeg_ls, .greatest_ratio = VX_GREATEST_RATIO
#else
#define JPEG_LS .name = "JPEG-LS", .package = "libcharls-dev"
#endif
#ifdef VX_HAVE_OPENJPEG
#define JPEG_2000 .decode = vx_decode_jpeg_2000, .greatest_ratio = VX_GREATEST_RATIO
#else
#define JPEG_2000 .name = "JPEG 2000", .package = "libopenjp2-7-dev"
#endif
#define LOSSLESS_JPEG .decode = vx_decode_lossless_jpeg, .greatest_ratio = 16

static const vx_dicom_syntax syntaxes[] = {
    {.uid = ""},
    {.uid = ".1"},
    {.uid = ".1.99", .deflated = true},
    {.uid = ".2", .big_endian = true},
    {.uid = ".5", .decode = decode_rle, .greatest_ratio = 64},
    {.uid = ".4.50", JPEG},
    {.uid = ".4.51", JPEG},
    {.uid = ".4.57", LOSSLESS_JPEG},
    {.uid = ".4.70", LOSSLESS_JPEG},
    {.uid = ".4.80", JPEG_LS},
    {.uid = ".4.81", JPEG_LS},
    {.uid = ".4.90", JPEG_2000},
    {.uid = ".4.91", JPEG_2000},
    {.uid = ".4.201", JPEG_2000},
    {.uid = ".4.202", JPEG_2000},
    {.uid = ".4.203", JPEG_2000},
};

const vx_dicom_syntax *vx_dicom_find_syntax(const char *uid)
{
    static const char stem[] = "1.2.840.10008.1.2";
    static const vx_dicom_syntax unknown = {.uid = NULL};
    const bool standard = strncmp(uid, stem, strlen(stem)) == 0;
    for (size_t i = 0; standard && i < VX_COUNT(syntaxes); i++)
        if (strcmp(uid + strlen(stem), syntaxes[i].uid) == 0)
            return &syntaxes[i];
    return *uid ? &unknown : &syntaxes[0];
}
