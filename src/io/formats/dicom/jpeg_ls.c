/* JPEG-LS frames, on CharLS, which decodes from one array to another in a single call. */
#include "io/formats/dicom/dicom.h"

#ifdef VX_HAVE_CHARLS

#include <charls/charls.h>

#include "io/paged.h"

#define TRY_CHARLS(call)                                                                           \
    do {                                                                                           \
        const charls_jpegls_errc error = (call);                                                   \
        if (error)                                                                                 \
            return vx_fail_format("CharLS reports: %s", charls_get_error_message(error));          \
    } while (0)

typedef struct job {
    charls_jpegls_decoder *decoder;
    const vx_paged *input, *output;
} job;

static voxcl_status decode(void *user)
{
    const job *j = user;
    TRY_CHARLS(charls_jpegls_decoder_decode_to_buffer(j->decoder, j->output->bytes,
                                                      (size_t)j->output->stream.most, 0));
    return VOXCL_OK;
}

static voxcl_status decode_frame(job *j, vx_dicom_coded *frame)
{
    vx_dicom_pixels *form = &frame->form;
    charls_frame_info found;
    charls_interleave_mode mode;
    TRY_CHARLS(charls_jpegls_decoder_set_source_buffer(j->decoder, j->input->bytes,
                                                       (size_t)j->input->stream.most));
    TRY_CHARLS(charls_jpegls_decoder_read_header(j->decoder));
    TRY_CHARLS(charls_jpegls_decoder_get_frame_info(j->decoder, &found));
    TRY_CHARLS(charls_jpegls_decoder_get_interleave_mode(j->decoder, &mode));
    VX_TRY(vx_dicom_check_size(form, found.width, found.height, found.component_count,
                               found.bits_per_sample));
    form->bits_allocated = found.bits_per_sample > 8 ? 16 : 8;
    form->planar = mode == CHARLS_INTERLEAVE_MODE_NONE;
    j->output = vx_paged_create(vx_dicom_frame_bytes(form), frame->large);
    frame->samples = (vx_stream *)j->output;
    return j->output ? vx_paged_shed_during(j->input, j->output, decode, j) : vx_failed();
}

voxcl_status vx_open_jpeg_ls(vx_dicom_coded *frame)
{
    job j = {.decoder = charls_jpegls_decoder_create()};
    if (!j.decoder)
        return vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for CharLS");
    j.input = vx_paged_copy(frame->bytes, 0, frame->bytes->most, frame->large);
    const voxcl_status status = j.input ? decode_frame(&j, frame) : vx_failed();
    charls_jpegls_decoder_destroy(j.decoder);
    vx_stream_close((vx_stream *)j.input);
    return status;
}

#endif
