/* JPEG 2000 frames, on OpenJPEG. */
#include "io/formats/dicom/dicom.h"

#ifdef VX_HAVE_OPENJPEG

#include <openjpeg.h>
#include <stdio.h>

typedef struct input {
    const unsigned char *bytes;
    int64_t count, position;
    char complaint[200];
} input;

static OPJ_SIZE_T read_bytes(void *bytes, OPJ_SIZE_T wanted, void *user)
{
    input *in = user;
    const int64_t count = vx_min((int64_t)wanted, in->count - in->position);
    if (count <= 0)
        return (OPJ_SIZE_T)-1;
    memcpy(bytes, in->bytes + in->position, (size_t)count);
    in->position += count;
    return (OPJ_SIZE_T)count;
}

static OPJ_BOOL seek(OPJ_OFF_T offset, void *user)
{
    input *in = user;
    in->position = vx_clamp(offset, 0, in->count);
    return in->position == offset;
}

static OPJ_OFF_T skip(OPJ_OFF_T count, void *user)
{
    return seek(((input *)user)->position + count, user) ? count : -1;
}

static void on_error(const char *message, void *user)
{
    input *in = user;
    if (!*in->complaint)
        snprintf(in->complaint, sizeof in->complaint, "%.*s", (int)strcspn(message, "\n"), message);
}

/* Components may be subsampled. Only the low bits are kept, as the file's header says the sign. */
static void gather(const opj_image_t *image, const vx_dicom_pixels *form, unsigned char *pixels)
{
    const int size = form->bits_allocated / 8;
    for (int64_t c = 0; c < form->samples; c++) {
        const opj_image_comp_t *plane = &image->comps[c];
        for (int64_t y = 0; y < form->rows; y++) {
            const OPJ_INT32 *row = plane->data + vx_min(y / plane->dy, plane->h - 1) * plane->w;
            for (int64_t x = 0; x < form->columns; x++, pixels += size) {
                const int64_t at = plane->dx == 1 ? x : x / plane->dx;
                vx_store_uint(pixels, size, VX_BIG_ENDIAN, (uint64_t)row[vx_min(at, plane->w - 1)]);
            }
        }
    }
}

static voxcl_status decode(opj_codec_t *codec, opj_stream_t *stream, input *in, opj_image_t **image,
                           vx_dicom_pixels *form, unsigned char *pixels)
{
    opj_dparameters_t parameters;
    opj_set_default_decoder_parameters(&parameters);
    opj_set_error_handler(codec, on_error, in);
    opj_stream_set_user_data(stream, in, NULL);
    opj_stream_set_user_data_length(stream, (OPJ_UINT64)in->count);
    opj_stream_set_read_function(stream, read_bytes);
    opj_stream_set_seek_function(stream, seek);
    opj_stream_set_skip_function(stream, skip);
    bool decoded = opj_setup_decoder(codec, &parameters) && opj_read_header(stream, codec, image);
    if (decoded) {
        const opj_image_t *found = *image;
        VX_TRY(vx_dicom_check_size(form, found->x1 - found->x0, found->y1 - found->y0,
                                   found->numcomps, (int)found->comps[0].prec));
        decoded = opj_decode(codec, stream, *image) && found->numcomps >= form->samples;
    }
    for (int64_t c = 0; decoded && c < form->samples; c++)
        decoded = (*image)->comps[c].data && (*image)->comps[c].w && (*image)->comps[c].h;
    if (!decoded)
        return vx_fail_format("OpenJPEG reports: %s",
                              *in->complaint ? in->complaint : "a damaged frame");
    gather(*image, form, pixels);
    form->planar = true;
    form->bits_stored = (int)(*image)->comps[0].prec; /* PS3.5 section 8.2.4 */
    form->high_bit = form->bits_stored - 1;
    if (strcmp(form->photometric, "YBR_RCT") == 0 || strcmp(form->photometric, "YBR_ICT") == 0)
        memcpy(form->photometric, "RGB", 4);
    return VOXCL_OK;
}

voxcl_status vx_decode_jpeg_2000(const unsigned char *bytes, size_t count, vx_dicom_pixels *form,
                                 unsigned char *pixels)
{
    /* The standard wants a bare codestream, but some writers wrap it as a .jp2 file. */
    const bool wrapped = count > 8 && memcmp(bytes + 4, "jP  ", 4) == 0;
    input in = {.bytes = bytes, .count = (int64_t)count};
    opj_codec_t *codec = opj_create_decompress(wrapped ? OPJ_CODEC_JP2 : OPJ_CODEC_J2K);
    opj_stream_t *stream = opj_stream_create(1 << 16, OPJ_TRUE);
    opj_image_t *image = NULL;
    const voxcl_status status =
        codec && stream ? decode(codec, stream, &in, &image, form, pixels)
                        : vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for OpenJPEG");
    opj_image_destroy(image);
    opj_stream_destroy(stream);
    opj_destroy_codec(codec);
    return status;
}

#endif
