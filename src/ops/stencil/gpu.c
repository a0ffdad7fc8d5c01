/* Launching stencils in the GPU's shape: march.cl or tiles.cl where it can unroll them, and taps.cl
 * beyond. */
#include "ops/stencil/pass.h"

enum {
    MOST_RADIUS = 32,
    MOST_HALO = 128,                 /* samples */
    MOST_CELLS = VX_MOST_IN_ONE_RUN, /* of an unrolled window: 19 x 19 or 7 x 7 x 7 */
    BATCH_ROWS = 4,                  /* loads in flight for each work-item of a march */
    MOST_FOLDS = 600,                /* in a batch, whose code must fit the instruction cache */
    TILE_RADIUS = 2,                 /* of a separable stencil; beyond it two marches are as fast */
    TILE_HEIGHT = 17,                /* this and the next keep a window's tile within 16 KiB */
    TILE_HALO = 16,
    TAPS_ROWS = 4, /* ROWS in taps.cl */
};

typedef struct unrolled_kernel {
    const char *file, *name;
    int64_t group, columns; /* work-items in all, and along x */
    int64_t partial_bytes;  /* of registers in a work-item, for its partial results */
    int64_t items_per_unit; /* that keep a compute unit busy */
} unrolled_kernel;

static const unrolled_kernel march = {"ops/stencil/march.cl", "march", 64, 64, 560, 1024};
static const unrolled_kernel tiles = {"ops/stencil/tiles.cl", "tiles", 128, 16, 200, 1920};

static int axes_together(const vx_stencil *stencil, int first, int64_t channels)
{
    const int64_t *radius = stencil->before;
    if (radius[first] > MOST_RADIUS || (first == VOXCL_X && radius[first] * channels > MOST_HALO))
        return 0;
    /* Tiles pay where the samples are wide, as those of a sum always are. */
    bool small = vx_is_weighted(stencil->fold) && radius[VOXCL_X] * channels <= TILE_HALO;
    for (int axis = first; axis < 3; axis++)
        small &= radius[axis] <= TILE_RADIUS;
    if (small)
        return 3 - first;
    /* One march takes x, and y or else z. */
    if (first != VOXCL_X || radius[VOXCL_Y] > MOST_RADIUS)
        return 1;
    return radius[VOXCL_Y] == 0 && radius[VOXCL_Z] <= MOST_RADIUS ? 3 : 2;
}

static bool takes_tiles(const vx_stencil *s)
{
    return vx_stencil_size(s, VOXCL_Z) > 1 && (!s->separable || s->before[VOXCL_Y] > 0);
}

static bool can_unroll(const vx_pass *pass)
{
    const vx_stencil *s = &pass->stencil;
    const int64_t halo = vx_stencil_size(s, VOXCL_X) / 2 * pass->channels;
    if (s->separable)
        return true;
    if (vx_stencil_cells(s) > MOST_CELLS)
        return false;
    if (takes_tiles(s))
        return s->before[VOXCL_Z] <= MOST_RADIUS && vx_stencil_size(s, VOXCL_Y) <= TILE_HEIGHT &&
               halo <= TILE_HALO;
    return s->before[VOXCL_Y] <= MOST_RADIUS && halo <= MOST_HALO;
}

static int64_t scratch(const vx_pass *pass, const vx_target *target)
{
    (void)target;
    const int64_t each = (int64_t)(voxcl_type_size(pass->type) + (can_unroll(pass) ? 0 : 16));
    return vx_pass_weight_count(pass) * each;
}

static int choose_lanes(const unrolled_kernel *kernel, const vx_pass *pass, const vx_target *target,
                        int64_t length)
{
    const int64_t size = (int64_t)voxcl_type_size(pass->type);
    int64_t lanes = vx_pass_lanes(pass, target);
    while (lanes > 1 && length * lanes * vx_max(size, 4) > kernel->partial_bytes)
        lanes /= 2;
    return (int)lanes;
}

/* A march starts with `length - 1` steps that store nothing, so it should be long; but there must
 * be enough marches to fill the device. */
static int64_t march_steps(const vx_cover *cover, int along, int64_t length, int64_t items)
{
    const int64_t extent = cover->stop[along] - cover->start[along];
    vx_cover whole = *cover;
    whole.block[along] = extent;
    const int64_t pieces = vx_divide_up(items, cover->group * vx_cover_groups(&whole));
    return vx_max(vx_divide_up(extent, pieces), vx_max(2 * length, 8));
}

static void define_footprint(vx_job *job, vx_code *code, const vx_pass *pass)
{
    const int64_t cells = vx_stencil_cells(&pass->stencil);
    char *footprint = vx_job_alloc(job, 2 * cells + 1, 1);
    for (int64_t i = 0; footprint && i < cells; i++) {
        footprint[2 * i] = !pass->weights || pass->weights[i] != 0 ? '1' : '0';
        footprint[2 * i + 1] = ',';
    }
    vx_code_define_text(code, "FOOTPRINT", footprint);
}

static void bind_weights(vx_job *job, vx_code *code, const vx_pass *pass)
{
    const int64_t count = vx_pass_weight_count(pass);
    const void *values = vx_pass_convert(job, pass, pass->weights, count);
    if (!values || !vx_code_constants(code, "weight", pass->type, values, (size_t)count))
        vx_pass_bind_weights(job, code, pass, pass->weights, count);
}

static voxcl_status launch_unrolled(vx_job *job, const vx_pass *pass)
{
    const vx_stencil *s = &pass->stencil;
    const unrolled_kernel *kernel = takes_tiles(s) ? &tiles : &march;
    const int along = vx_stencil_size(s, VOXCL_Z) > 1 ? VOXCL_Z : VOXCL_Y;
    const int64_t length = vx_stencil_size(s, along);
    const int64_t group = vx_min(job->target->group, kernel->group);
    const int64_t columns = vx_min(group, kernel->columns);

    vx_code code = vx_pass_code(job, pass, choose_lanes(kernel, pass, job->target, length));
    const vx_define defines[] = {
        {"SEPARABLE", s->separable},
        {"MARCH_Z", along == VOXCL_Z},
        {"COLUMNS", columns},
        {"WIDTH", vx_stencil_size(s, VOXCL_X)},
        {"LEFT", s->before[VOXCL_X]},
        {"HEIGHT", vx_stencil_size(s, VOXCL_Y)},
        {"UP", s->before[VOXCL_Y]},
        {"LENGTH", length},
        {"BEFORE", s->before[along]},
        {"BATCH", vx_clamp(MOST_FOLDS / vx_pass_weight_count(pass), 1, BATCH_ROWS)},
    };
    for (size_t i = 0; i < VX_COUNT(defines); i++)
        vx_code_define(&code, defines[i].name, defines[i].value);
    if (!s->separable)
        define_footprint(job, &code, pass);
    if (vx_is_weighted(s->fold))
        bind_weights(job, &code, pass);

    vx_cover cover = vx_cover_of(&pass->box, pass->channels);
    cover.cost = vx_pass_weight_count(pass);
    cover.group = group;
    cover.block[VOXCL_X] = columns * code.lanes;
    cover.block[VOXCL_Y] = group / columns;
    cover.block[VOXCL_Z] = 1;
    cover.block[along] =
        march_steps(&cover, along, length, job->target->compute_units * kernel->items_per_unit);
    return vx_launch_blocks(job, &code, kernel->file, kernel->name, cover);
}

static voxcl_status launch_taps(vx_job *job, const vx_pass *pass)
{
    const vx_stencil *s = &pass->stencil;
    vx_taps taps;
    VX_TRY(vx_pass_taps(job, pass, &taps));
    vx_code code = vx_pass_code(job, pass, 1);
    vx_pass_bind_weights(job, &code, pass, taps.weights, taps.count);
    vx_code_buffer(&code, "offsets", VOXCL_INT32,
                   vx_job_upload(job, taps.offsets, taps.count * (int64_t)sizeof *taps.offsets),
                   false);
    const vx_define sizes[] = {
        {"count", taps.count},
        {"run", taps.run},
        {"left", s->before[VOXCL_X] * pass->channels},
        {"up", s->before[VOXCL_Y]},
        {"front", s->before[VOXCL_Z]},
        {"width", (vx_stencil_size(s, VOXCL_X) - 1) * pass->channels + 1},
        {"height", vx_stencil_size(s, VOXCL_Y)},
        {"depth", vx_stencil_size(s, VOXCL_Z)},
    };
    for (size_t i = 0; i < VX_COUNT(sizes); i++)
        vx_code_scalar(&code, sizes[i].name, VOXCL_INT32, vx_int(sizes[i].value));

    vx_cover cover = vx_cover_of(&pass->box, pass->channels);
    cover.cost = 4 * vx_max(taps.count, 1);
    cover.group = vx_min(job->target->group, 128);
    cover.block[VOXCL_X] = cover.group;
    cover.block[VOXCL_Y] = TAPS_ROWS;
    cover.block[VOXCL_Z] = 1;
    return vx_launch_blocks(job, &code, "ops/stencil/taps.cl", "taps", cover);
}

static voxcl_status launch(vx_job *job, const vx_pass *pass)
{
    return can_unroll(pass) ? launch_unrolled(job, pass) : launch_taps(job, pass);
}

const vx_stencil_shape vx_gpu_stencils = {axes_together, scratch, launch};
