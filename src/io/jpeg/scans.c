#include "io/stream.h"

#ifdef VX_HAVE_JPEG

#include <string.h>

#include "io/jpeg/markers.h"
#include "io/jpeg/scans.h"

/* A band is what libjpeg calls an iMCU row: 8 to 32 rows of pixels. */
enum {
    MOST_SCANS = 500, /* each costs a pass over the picture; encoders write about ten */
    LEAD_BANDS = 2,   /* smoothing an unfinished picture looks this far up and down */
    RING_BANDS = 8,
};

/* The latest bands of one component's coefficients. */
typedef struct ring {
    JDIMENSION width, band_height;                    /* in blocks */
    JBLOCKROW rows[2 * RING_BANDS * MAX_SAMP_FACTOR]; /* twice over, so that any run is unbroken */
} ring;

struct vx_jpeg_scans {
    vx_stream *input;
    VX_LIST(vx_extent) places;
    vx_jpeg_reader *earlier, *last;
    size_t earlier_count;
    ring rings[MAX_COMPONENTS];
    int requests;     /* for arrays, by the decompressor that is starting */
    JDIMENSION bands; /* that the earlier scans have done */
};

static voxcl_status find_places(vx_jpeg_scans *scans, vx_window *window)
{
    for (vx_jpeg_segment before = {0}, next; before.marker != VX_JPEG_END; before = next) {
        VX_TRY(vx_jpeg_next_segment(window, &next));
        if (before.marker == VX_JPEG_SCAN)
            VX_TRY(VX_PUSH(scans->places, (vx_extent){before.offset, next.offset - before.offset}));
        if (scans->places.count > MOST_SCANS)
            return vx_fail(VOXCL_ERROR_FORMAT, "it has more than the limit of %d scans",
                           MOST_SCANS);
    }
    if (scans->places.count == 0)
        return vx_fail_cut_short();
    scans->earlier = vx_alloc(scans->places.count - 1, sizeof *scans->earlier);
    scans->earlier_count = scans->earlier ? scans->places.count - 1 : 0;
    return scans->earlier ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

vx_jpeg_scans *vx_jpeg_scans_create(vx_stream *input)
{
    vx_jpeg_scans *scans = vx_alloc(1, sizeof *scans);
    if (!scans)
        return NULL;
    scans->input = input;
    vx_window window = {input, .rest = {0, input->most}};
    const voxcl_status status = find_places(scans, &window);
    free(window.bytes);
    if (status == VOXCL_OK)
        return scans;
    vx_jpeg_scans_free(scans);
    return NULL;
}

void vx_jpeg_scans_free(vx_jpeg_scans *scans)
{
    if (!scans)
        return;
    for (size_t i = 0; i < scans->earlier_count; i++)
        jpeg_destroy_decompress(&scans->earlier[i].codec);
    free(scans->earlier);
    free(scans->places.items);
    free(scans);
}

void vx_jpeg_scans_read_header(vx_jpeg_scans *scans, vx_jpeg_reader *last, vx_jpeg_errors *errors)
{
    scans->last = last;
    for (size_t i = 0; i <= scans->earlier_count; i++)
        vx_jpeg_read_header(i < scans->earlier_count ? &scans->earlier[i] : last, errors,
                            scans->input, scans->places.items, i);
}

/* libjpeg asks for each component's array in turn. The last scan, which starts first, owns them. */
static jvirt_barray_ptr request_array(j_common_ptr codec, int pool, boolean zeroed,
                                      JDIMENSION width, JDIMENSION height, JDIMENSION most_rows)
{
    (void)zeroed, (void)height, (void)most_rows;
    vx_jpeg_scans *scans = codec->client_data;
    const jpeg_component_info *component = &((j_decompress_ptr)codec)->comp_info[scans->requests];
    const JDIMENSION band_height = (JDIMENSION)component->v_samp_factor;
    ring *r = &scans->rings[scans->requests++];
    if (codec == (j_common_ptr)&scans->last->codec) {
        const JDIMENSION count = RING_BANDS * band_height;
        JBLOCKARRAY rows = codec->mem->alloc_barray(codec, pool, width, count);
        *r = (ring){.width = width, .band_height = band_height};
        for (JDIMENSION i = 0; i < 2 * count; i++)
            r->rows[i] = rows[i % count];
    } else if (r->width != width || r->band_height != band_height) {
        vx_set_error(VOXCL_ERROR_FORMAT, "its scans are not of one picture");
        vx_jpeg_escape(codec->err);
    }
    return (jvirt_barray_ptr)r;
}

static JBLOCKARRAY rows_from(ring *r, JDIMENSION first)
{
    return r->rows + first % (RING_BANDS * r->band_height);
}

static void decode_earlier_band(vx_jpeg_scans *scans)
{
    for (ring *r = scans->rings; r < scans->rings + scans->last->codec.num_components; r++)
        for (JDIMENSION y = 0; y < r->band_height; y++)
            memset(rows_from(r, scans->bands * r->band_height)[y], 0, r->width * sizeof(JBLOCK));
    for (size_t i = 0; i < scans->earlier_count; i++)
        jpeg_consume_input(&scans->earlier[i].codec);
    scans->bands++;
}

/* Before the last scan adds to a band, the earlier ones have their turns. */
static JBLOCKARRAY access_array(j_common_ptr codec, jvirt_barray_ptr array, JDIMENSION first,
                                JDIMENSION count, boolean writable)
{
    (void)count;
    vx_jpeg_scans *scans = codec->client_data;
    const struct jpeg_decompress_struct *last = &scans->last->codec;
    if (writable && codec == (const void *)last)
        while (scans->bands <= last->input_iMCU_row + LEAD_BANDS &&
               scans->bands < last->total_iMCU_rows)
            decode_earlier_band(scans);
    return rows_from((ring *)array, first);
}

static void start_scan(vx_jpeg_scans *scans, j_decompress_ptr codec)
{
    codec->client_data = scans;
    codec->buffered_image = TRUE;
    codec->raw_data_out = codec != &scans->last->codec; /* which spares it the rows of pixels */
    codec->mem->request_virt_barray = request_array;
    codec->mem->access_virt_barray = access_array;
    scans->requests = 0;
    jpeg_start_decompress(codec);
}

/* A component has the table of its first scan, and a coefficient the precision of its last. */
static void inherit(j_decompress_ptr last, const struct jpeg_decompress_struct *earlier)
{
    for (int c = 0; c < last->num_components && c < earlier->num_components; c++) {
        if (earlier->comp_info[c].quant_table)
            last->comp_info[c].quant_table = earlier->comp_info[c].quant_table;
        for (int k = 0; last->coef_bits && earlier->coef_bits && k < DCTSIZE2; k++)
            if (last->coef_bits[c][k] < 0)
                last->coef_bits[c][k] = earlier->coef_bits[c][k];
    }
}

void vx_jpeg_scans_start(vx_jpeg_scans *scans)
{
    j_decompress_ptr last = &scans->last->codec;
    memset(scans->rings, 0, sizeof scans->rings);
    scans->bands = 0;
    start_scan(scans, last);
    for (size_t i = scans->earlier_count; i-- > 0;) {
        start_scan(scans, &scans->earlier[i].codec);
        inherit(last, &scans->earlier[i].codec);
    }
    jpeg_start_output(last, 1);
}

#endif
