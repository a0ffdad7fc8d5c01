/* JPEG-LS frames, on CharLS. */
#include "io/formats/dicom/dicom.h"

#ifdef VX_HAVE_CHARLS

#include <charls/charls.h>

#define TRY_CHARLS(call)                                                                           \
    do {                                                                                           \
        const charls_jpegls_errc error = (call);                                                   \
        if (error)                                                                                 \
            return vx_fail_format("CharLS reports: %s", charls_get_error_message(error));          \
    } while (0)

static voxcl_status decode(charls_jpegls_decoder *decoder, const unsigned char *bytes, size_t count,
                           vx_dicom_pixels *form, unsigned char *pixels)
{
    charls_frame_info frame;
    charls_interleave_mode mode;
    TRY_CHARLS(charls_jpegls_decoder_set_source_buffer(decoder, bytes, count));
    TRY_CHARLS(charls_jpegls_decoder_read_header(decoder));
    TRY_CHARLS(charls_jpegls_decoder_get_frame_info(decoder, &frame));
    TRY_CHARLS(charls_jpegls_decoder_get_interleave_mode(decoder, &mode));
    VX_TRY(vx_dicom_check_size(form, frame.width, frame.height, frame.component_count,
                               frame.bits_per_sample));
    form->bits_allocated = frame.bits_per_sample > 8 ? 16 : 8;
    form->planar = mode == CHARLS_INTERLEAVE_MODE_NONE;
    TRY_CHARLS(charls_jpegls_decoder_decode_to_buffer(decoder, pixels,
                                                      (size_t)vx_dicom_frame_bytes(form), 0));
    return VOXCL_OK;
}

voxcl_status vx_decode_jpeg_ls(const unsigned char *bytes, size_t count, vx_dicom_pixels *form,
                               unsigned char *pixels)
{
    charls_jpegls_decoder *decoder = charls_jpegls_decoder_create();
    if (!decoder)
        return vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for CharLS");
    const voxcl_status status = decode(decoder, bytes, count, form, pixels);
    charls_jpegls_decoder_destroy(decoder);
    return status;
}

#endif
