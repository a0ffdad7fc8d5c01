/* From a frame's stored bytes to its pixels (PS3.5 section 8, PS3.3 section C.7.6.3). */
#include <inttypes.h>
#include <math.h>

#include "io/formats/dicom/dicom.h"

static bool is(const vx_dicom_pixels *form, const char *photometric)
{
    return strcmp(form->photometric, photometric) == 0;
}

static voxcl_type stored_type(const vx_dicom_pixels *form)
{
    const char *kind = form->is_float ? "f" : form->is_signed ? "i" : "u";
    return form->bits_allocated == 1  ? VOXCL_UINT8
           : form->bits_allocated % 8 ? VOXCL_NO_TYPE
                                      : vx_type_of(*kind, (size_t)form->bits_allocated / 8);
}

/* Native YBR_FULL_422 keeps two brightnesses and one colour for each two pixels. */
static int64_t native_frame_bits(const vx_dicom_pixels *form)
{
    const int64_t samples = is(form, "YBR_FULL_422") && form->samples == 3 ? 2 : form->samples;
    return form->rows * form->columns * samples * form->bits_allocated;
}

static int64_t palette_entries(const vx_dicom_file *d)
{
    return d->palette_form[0] ? d->palette_form[0] : 65536;
}

static voxcl_status check_form(vx_dicom_file *d)
{
    vx_dicom_pixels *form = &d->form;
    if (!d->syntax->uid)
        return vx_fail_unsupported("voxcl does not read its transfer syntax, %s", d->syntax_uid);
    if (d->syntax->package)
        return vx_fail_left_out(d->syntax->name, d->syntax->package);
    if (form->rows < 1 || form->columns < 1 || form->samples < 1 || form->samples > 4 ||
        d->frame_count < 0)
        return vx_fail_format("it gives no valid rows, columns, samples or number of frames");
    if (!stored_type(form) || (form->bits_allocated == 1 && d->fragments.count > 0))
        return vx_fail_unsupported("its samples of %d bits are not of a pixel type",
                                   form->bits_allocated);
    if (form->bits_stored < 1 || form->bits_stored > form->bits_allocated || form->is_float)
        form->bits_stored = form->bits_allocated;
    if (form->high_bit < form->bits_stored || form->high_bit >= form->bits_allocated)
        form->high_bit = form->bits_stored - 1;
    if (strncmp(form->photometric, "YBR_FULL", 8) == 0 && stored_type(form) != VOXCL_UINT8)
        return vx_fail_unsupported("its YBR samples do not have 8 bits");
    if (!is(form, "PALETTE COLOR"))
        return VOXCL_OK;
    for (int c = 0; c < 3; c++)
        if (d->palette[c].length < palette_entries(d) * (d->palette_form[2] > 8 ? 2 : 1) ||
            form->samples != 1 || form->bits_allocated > 16 || form->is_float)
            return vx_fail_unsupported("its palette is missing, damaged or segmented");
    return VOXCL_OK;
}

/* Whether fragment `index` begins frame `frame`, by the table of offsets or else by its marker. */
static voxcl_status begins_frame(const vx_dicom_file *d, vx_stream *stream, size_t index,
                                 int64_t frame, bool *begins)
{
    const vx_extent *fragments = d->fragments.items;
    *begins = index == 1 || (int64_t)d->fragments.count == d->frame_count + 1;
    if (*begins || frame == d->frame_count)
        return VOXCL_OK;
    unsigned char bytes[4];
    const bool listed = fragments[0].length == 4 * d->frame_count;
    VX_TRY(vx_stream_read(
        stream, listed ? fragments[0].offset + 4 * frame : fragments[index].offset, bytes, 4));
    if (listed)
        *begins =
            (int64_t)vx_load_uint(bytes, 4, false) == fragments[index].offset - fragments[1].offset;
    else
        *begins = memcmp(bytes, "\xff\xd8\xff", 3) == 0 ||
                  memcmp(bytes, "\xff\x4f\xff\x51", 4) == 0 ||
                  memcmp(bytes, "\0\0\0\x0c", 4) == 0; /* JPEG, JPEG 2000, .jp2 */
    return VOXCL_OK;
}

static voxcl_status index_fragments(vx_dicom_file *d, vx_stream *stream)
{
    int64_t total = 0;
    for (size_t i = 1; i < d->fragments.count; i++) {
        bool begins;
        VX_TRY(begins_frame(d, stream, i, (int64_t)d->first_fragment.count, &begins));
        if (begins)
            VX_TRY(VX_PUSH(d->first_fragment, i));
        total += d->fragments.items[i].length;
    }
    if ((int64_t)d->first_fragment.count != d->frame_count)
        return vx_fail_format("the file is cut short: it holds %zu of its %" PRId64 " frames",
                              d->first_fragment.count, d->frame_count);
    if (vx_most_from(d->frame_count, vx_dicom_frame_bytes(&d->form)) >
        vx_most_from(total, d->syntax->greatest_ratio))
        return vx_fail_too_small();
    return VX_PUSH(d->first_fragment, d->fragments.count);
}

voxcl_status vx_dicom_index_pixels(vx_dicom_file *d, vx_stream *stream)
{
    VX_TRY(check_form(d));
    d->frame_count += d->frame_count == 0;
    if (d->frame_count > VX_DICOM_MOST_FRAMES)
        return vx_fail_unsupported("it has more than the limit of %d frames", VX_DICOM_MOST_FRAMES);
    if ((d->syntax->decode != NULL) != (d->fragments.count > 0))
        return vx_fail_format("its pixel data are not stored as its transfer syntax says");
    if (d->syntax->decode)
        return index_fragments(d, stream);
    const int64_t bytes = vx_divide_up(native_frame_bits(&d->form) * d->frame_count, 8);
    if (bytes > d->pixels.length)
        return vx_fail_too_small();
    return vx_stream_expect(stream, d->pixels.offset, bytes);
}

static bool has_own_values(const vx_dicom_pixels *form)
{
    return form->samples > 1 || form->bits_allocated == 1 || is(form, "PALETTE COLOR");
}

void vx_dicom_describe(const vx_dicom_file *d, vx_scale scale, voxcl_info *info)
{
    const vx_dicom_pixels *form = &d->form;
    info->shape[VOXCL_X] = form->columns;
    info->shape[VOXCL_Y] = form->rows;
    info->shape[VOXCL_C] = form->samples;
    info->type = vx_scaled_type(stored_type(form), form->bits_stored,
                                has_own_values(form) ? VX_UNSCALED : scale);
    if (is(form, "PALETTE COLOR")) {
        info->shape[VOXCL_C] = 3;
        info->type = d->palette_form[2] > 8 ? VOXCL_UINT16 : VOXCL_UINT8;
    }
    info->role = info->shape[VOXCL_C] == 3 ? VOXCL_COLOUR : VOXCL_INTENSITY;
}

/* A frame in memory, in the host's byte order. */
typedef struct frame {
    vx_dicom_pixels form;
    unsigned char *pixels;
} frame;

/* Gives the frame new pixels of `samples` samples and `bits` bits, and hands back the old ones. */
static unsigned char *replace_pixels(frame *f, int64_t samples, int bits)
{
    f->form.samples = samples;
    f->form.bits_allocated = f->form.bits_stored = bits;
    f->form.high_bit = bits - 1;
    f->form.is_signed = f->form.planar = false;
    unsigned char *old = f->pixels;
    f->pixels = vx_alloc(1, (size_t)vx_dicom_frame_bytes(&f->form));
    return old;
}

static voxcl_status read_through(const vx_dicom_pixels *form, vx_stream *stream, int64_t offset,
                                 bool swapped, vx_scale scale, const vx_region *to)
{
    const int bits = (int)vx_min(form->bits_stored, form->bits_allocated);
    vx_layout layout = {
        .offset = offset,
        .type = stored_type(form),
        .swapped = swapped,
        .bits = bits,
        .shift = (int)vx_clamp(form->high_bit + 1 - bits, 0, form->bits_allocated - bits),
        .scale = scale};
    memcpy(layout.order, form->planar ? "cyx" : "yxc", 4);
    return vx_layout_read(&layout, (int64_t[]){form->columns, form->rows, 1, 1, form->samples},
                          stream, to);
}

static voxcl_status decode(const vx_dicom_file *d, vx_stream *stream, int64_t index, frame *f)
{
    const vx_extent *first = d->fragments.items + d->first_fragment.items[index];
    const vx_extent *end = d->fragments.items + d->first_fragment.items[index + 1];
    unsigned char *bytes = vx_alloc(1, (size_t)(end[-1].offset + end[-1].length - first->offset));
    f->pixels = vx_alloc(1, (size_t)vx_dicom_frame_bytes(&f->form));
    voxcl_status status = bytes && f->pixels ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    size_t count = 0;
    for (const vx_extent *part = first; status == VOXCL_OK && part < end; part++) {
        status = vx_stream_read(stream, part->offset, bytes + count, (size_t)part->length);
        count += (size_t)part->length;
    }
    if (status == VOXCL_OK)
        status = d->syntax->decode(bytes, count, &f->form, f->pixels);
    free(bytes);
    return status;
}

/* Big-endian files that keep bytes in words swap each two. */
static bool swaps_bytes(const vx_dicom_file *d)
{
    return d->syntax->big_endian && d->in_words && d->form.bits_allocated <= 8;
}

static voxcl_status unpack_bits(frame *f, int64_t first)
{
    unsigned char *bits = replace_pixels(f, f->form.samples, 8);
    for (int64_t i = 0; f->pixels && i < vx_dicom_frame_bytes(&f->form); i++)
        f->pixels[i] = bits[(first + i) / 8] >> (first + i) % 8 & 1 ? 255 : 0;
    free(bits);
    return f->pixels ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

static voxcl_status repeat_colours(frame *f)
{
    const int64_t count = f->form.rows * f->form.columns;
    unsigned char *pairs = replace_pixels(f, 3, 8);
    for (int64_t i = 0; f->pixels && i < count; i++) {
        const unsigned char *pair = pairs + i / 2 * 4;
        memcpy(f->pixels + 3 * i, (unsigned char[]){pair[i % 2], pair[2], pair[3]}, 3);
    }
    free(pairs);
    return f->pixels ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

/* A frame need not start on a word, nor with one bit a pixel on a byte. */
static voxcl_status load_native(const vx_dicom_file *d, vx_stream *stream, int64_t index, frame *f)
{
    const int64_t bits = native_frame_bits(&f->form), unit = swaps_bytes(d) ? 16 : 8;
    const int64_t lead = index * bits % unit, count = vx_round_up(lead + bits, unit) / 8;
    f->pixels = vx_alloc((size_t)count + 4, 1);
    if (!f->pixels)
        return VOXCL_ERROR_MEMORY;
    VX_TRY(vx_stream_read(stream, d->pixels.offset + (index * bits - lead) / 8, f->pixels,
                          (size_t)count));
    const size_t size = swaps_bytes(d) ? 2 : voxcl_type_size(stored_type(&f->form));
    if (swaps_bytes(d) || d->syntax->big_endian != VX_BIG_ENDIAN)
        vx_swap_bytes(f->pixels, (size_t)count / size, size);
    if (f->form.bits_allocated == 1)
        return unpack_bits(f, lead);
    memmove(f->pixels, f->pixels + lead / 8, (size_t)bits / 8);
    return bits < 8 * vx_dicom_frame_bytes(&f->form) ? repeat_colours(f) : VOXCL_OK;
}

static unsigned char to_byte(double value)
{
    return (unsigned char)(value < 0 ? 0 : value > 255 ? 255 : value + 0.5);
}

static void ybr_to_rgb(frame *f)
{
    const int64_t count = f->form.rows * f->form.columns;
    const int64_t step = f->form.planar ? 1 : 3, apart = f->form.planar ? count : 1;
    for (int64_t i = 0; i < count; i++) {
        unsigned char *pixel = f->pixels + i * step;
        const double y = pixel[0], blue = pixel[apart] - 128, red = pixel[2 * apart] - 128;
        pixel[0] = to_byte(y + 1.402 * red);
        pixel[apart] = to_byte(y - 0.344136 * blue - 0.714136 * red);
        pixel[2 * apart] = to_byte(y + 1.772 * blue);
    }
}

/* An 8-bit palette may give each entry a word. */
static voxcl_status look_up_channel(const vx_dicom_file *d, vx_stream *stream, int c,
                                    const unsigned char *indices, voxcl_type type, frame *f)
{
    const int64_t entries = palette_entries(d);
    const int size = d->palette[c].length >= 2 * entries ? 2 : 1, out = f->form.bits_allocated / 8;
    const int64_t first = vx_is_unsigned(type) ? d->palette_form[1] : (int16_t)d->palette_form[1];
    unsigned char *table = vx_alloc((size_t)entries, 2);
    const voxcl_status status =
        table ? vx_stream_read(stream, d->palette[c].offset, table, (size_t)(entries * size))
              : VOXCL_ERROR_MEMORY;
    for (int64_t i = 0; status == VOXCL_OK && i < f->form.rows * f->form.columns; i++) {
        const int64_t value = vx_number_load(indices + (size_t)i * voxcl_type_size(type), type).i;
        const unsigned char *entry = table + vx_clamp(value - first, 0, entries - 1) * size;
        const uint64_t colour = vx_load_uint(entry, size, d->syntax->big_endian);
        vx_store_uint(f->pixels + (3 * i + c) * out, out, VX_BIG_ENDIAN,
                      out == 1 && colour > 255 ? colour >> 8 : colour);
    }
    free(table);
    return status;
}

static voxcl_status look_up_colours(const vx_dicom_file *d, vx_stream *stream, frame *f)
{
    const voxcl_type type = stored_type(&f->form);
    unsigned char *indices = replace_pixels(f, 3, d->palette_form[2] > 8 ? 16 : 8);
    voxcl_status status = f->pixels ? VOXCL_OK : VOXCL_ERROR_MEMORY;
    for (int c = 0; status == VOXCL_OK && c < 3; c++)
        status = look_up_channel(d, stream, c, indices, type, f);
    free(indices);
    return status;
}

static voxcl_status read_whole_frame(const vx_dicom_file *d, vx_stream *stream, int64_t index,
                                     vx_scale scale, const vx_region *to, frame *f)
{
    VX_TRY((d->syntax->decode ? decode : load_native)(d, stream, index, f));
    if (strncmp(f->form.photometric, "YBR_FULL", 8) == 0 && f->form.samples == 3)
        ybr_to_rgb(f);
    if (is(&f->form, "PALETTE COLOR"))
        VX_TRY(look_up_colours(d, stream, f));
    vx_memory_stream memory =
        vx_memory_stream_of(f->pixels, (size_t)vx_dicom_frame_bytes(&f->form));
    return read_through(&f->form, &memory.stream, 0, false, scale, to);
}

bool vx_dicom_is_plain(const vx_dicom_file *d)
{
    return !d->syntax->decode && !swaps_bytes(d) && d->form.bits_allocated > 1 &&
           !is(&d->form, "PALETTE COLOR") && strncmp(d->form.photometric, "YBR", 3) != 0;
}

voxcl_status vx_dicom_read_frame(const vx_dicom_file *d, vx_stream *stream, int64_t index,
                                 vx_scale scale, const vx_region *to)
{
    const vx_dicom_pixels *form = &d->form;
    if (has_own_values(form))
        scale = VX_UNSCALED;
    if (vx_dicom_is_plain(d))
        return read_through(form, stream, d->pixels.offset + index * vx_dicom_frame_bytes(form),
                            d->syntax->big_endian != VX_BIG_ENDIAN, scale, to);
    frame f = {.form = *form};
    const voxcl_status status = read_whole_frame(d, stream, index, scale, to, &f);
    free(f.pixels);
    return status;
}
