/* B-splines of any order under any border. resample and remap have faster kernels for the orders
 * and the border that they cover, and positions that are as fine as a float32's fraction. */
#include <math.h>

#include "algo/sampler/sampler.h"
#include "algo/stencil/stencil.h"
#include "exec/host.h"

/* As in sample_spline.cl. */
enum {
    EXTEND,
    GIVE_FILL,
    REPEAT,
};

enum {
    MOST_ORDER = 5,
    POSITION_BITS = 61,
    FINE_BITS = 24,  /* of a coefficient, below the last bit of a position */
    NOISY_BITS = 10, /* of a position, below the last bit of a double */
    CPU_LANES = 8,
};

#define MOST_REACH 0x1p36

static const char *const beyond_names[] = {
    [EXTEND] = "extend", [GIVE_FILL] = "fill", [REPEAT] = "repeat", NULL};

typedef struct arguments {
    vx_args base;
    vx_per_axis order, size;
    vx_result *matrix, *indices[3];
    vx_edge edge;
    int beyond;
} arguments;

#define INDICES_PARAM(name, axis, text)                                                            \
    {                                                                                              \
        VX_NAMED_PARAM(name, arguments, indices[axis], IMAGE), .help = (text)                      \
    }

static const vx_param params[] = {
    {VX_PARAM(arguments, order, INTEGERS), .fallback = "3", .maximum = MOST_ORDER,
     .help = "The spline's degree along each axis: 0 is the nearest voxel, 1 is linear."},
    {VX_PARAM(arguments, matrix, MATRIX),
     .help = "From the result's indices to the image's: a row for each of x, y and z, "
             "with a column for each and then the offset."},
    {VX_PARAM(arguments, size, INTEGERS), .fallback = "0", .maximum = 1e10,
     .help = "The result's, with matrix. 0 keeps the image's own."},
    INDICES_PARAM("x", VOXCL_X,
                  "In place of matrix: for each voxel of the result, the index along x."),
    INDICES_PARAM("y", VOXCL_Y, "The same along y, if the image has that axis."),
    INDICES_PARAM("z", VOXCL_Z, "The same along z."),
    VX_BORDER_PARAM(arguments),
    {VX_NAMED_PARAM("fill", arguments, edge.fill, NUMBER), .fallback = "0",
     .help = "The value for border=constant, for beyond=fill, and at an index of NaN."},
    {VX_PARAM(arguments, beyond, CHOICE), .choices = beyond_names, .fallback = "extend",
     .help = "What a point more than 1e-6 past the outermost voxels' centres gets: the "
             "spline as the border extends it, fill, or the spline repeated with the "
             "period from the first centre to the last."},
    {0},
};

typedef struct spline {
    int dimensions, taps[3], beyond;
    vx_border border;
    vx_number fill;

    /* Without images of indices. The columns are for x, y, z and 1. */
    double matrix[3][4];
    double reach; /* the most that an index can be, in magnitude */
} spline;

static bool has_matrix(const vx_node *node)
{
    return node->input_count == 1;
}

static voxcl_status read_matrix(spline *s, vx_result *matrix)
{
    const int n = s->dimensions;
    if (matrix->info.shape[VOXCL_X] != n + 1 || vx_info_samples(&matrix->info) != n * (n + 1))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "for this image it must be %d by %d", n, n + 1);
    if (vx_is_lazy(matrix))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it is still to be computed; compute it first");
    vx_view numbers;
    VX_TRY(vx_image_on_host(matrix, &numbers));
    for (int row = 0; row < n; row++)
        for (int column = 0; column <= n; column++)
            s->matrix[row][column < n ? column : 3] =
                vx_window_cell(&numbers, row * (n + 1) + column);
    return VOXCL_OK;
}

static voxcl_status take_matrix(vx_node *node, const arguments *args)
{
    spline *s = node->state;
    voxcl_info *output = vx_node_output(node);
    double size[3];
    VX_TRY(vx_args_per_axis(args, &args->size, output, size));
    VX_TRY(vx_add_context(read_matrix(s, args->matrix), "matrix"));
    for (int axis = 0; axis < 3; axis++)
        output->shape[axis] = size[axis] > 0 ? (int64_t)size[axis] : output->shape[axis];
    for (int row = 0; row < s->dimensions; row++) {
        double reach = 1 + fabs(s->matrix[row][3]);
        for (int axis = 0; axis < 3; axis++) {
            s->matrix[row][axis] *= output->shape[axis] > 1; /* which keeps a NaN */
            reach += fabs(s->matrix[row][axis]) * (double)(output->shape[axis] - 1);
        }
        if (!(reach < MOST_REACH))
            return vx_fail(VOXCL_ERROR_ARGUMENT,
                           "matrix: it gives indices of up to %.3g, and they must be below %.3g",
                           reach, MOST_REACH);
        s->reach = fmax(s->reach, reach);
    }
    output->has_spacing = output->has_origin = output->has_direction = false;
    *output->unit = '\0';
    return vx_info_settle(output);
}

static voxcl_status take_indices(vx_node *node, vx_result *indices)
{
    voxcl_info *output = vx_node_output(node);
    if (!indices)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it is required, unless there is a matrix");
    VX_TRY(vx_require_one_channel(&indices->info));
    VX_TRY(node->input_count == 1 ? vx_sampler_take_grid(node, &indices->info)
                                  : vx_join_grid(output, &indices->info));
    const int64_t frames = indices->info.shape[VOXCL_T];
    if (frames > 1 && frames != output->shape[VOXCL_T])
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it has other time points than the result");
    return vx_node_add_input(node, indices, false);
}

static voxcl_status take_positions(vx_node *node, const arguments *args)
{
    const int wanted = args->matrix ? 0 : ((const spline *)node->state)->dimensions;
    for (int axis = 0; axis < 3; axis++) {
        vx_result *indices = args->indices[axis];
        const char *name = vx_param_of(args, &args->indices[axis])->name;
        if (axis < wanted)
            VX_TRY(vx_add_context(take_indices(node, indices), name));
        else if (indices)
            return vx_fail(VOXCL_ERROR_ARGUMENT, "%s: %s", name,
                           wanted ? "the image has no such axis" : "matrix= takes its place");
    }
    if (wanted && VX_GIVEN(args, size))
        return vx_fail(VOXCL_ERROR_ARGUMENT, "size: the result has that of x=");
    return args->matrix ? take_matrix(node, args) : VOXCL_OK;
}

static int64_t tap_count(const spline *s)
{
    return (int64_t)s->taps[0] * s->taps[1] * s->taps[2];
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    spline *s = node->state;
    const voxcl_info *source = vx_node_input(node, 0);
    double order[3];
    VX_TRY(vx_require_one_channel(source));
    VX_TRY(vx_args_per_axis(args, &args->order, source, order));
    *s = (spline){.dimensions = vx_dimensions(source),
                  .taps = {(int)order[0] + 1, (int)order[1] + 1, (int)order[2] + 1},
                  .beyond = args->beyond,
                  .border = args->edge.border,
                  .fill = args->edge.fill};
    VX_TRY(take_positions(node, args));
    if (tap_count(s) > 1 && source->role == VOXCL_LABELS)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "order: there is nothing between labels; give 0");
    if (tap_count(s) > 1)
        vx_give_real(node);
    VX_TRY(vx_check_fill(s->fill, vx_node_output(node)->type));
    vx_note_fill(node, s->fill);
    node->inputs[0].plain = true;
    return VOXCL_OK;
}

static void lineage(const void *parsed, const vx_result *result, vx_lineage *from)
{
    const arguments *args = parsed;
    from->is_moved = true;
    from->grid_of = args->indices[VOXCL_X];
    if (result->info.type != from->values_of->info.type)
        from->values = VX_SAME_SCALE;
}

/* Along each axis, the voxels near the box's points; or all, if the border brings in far ones. */
static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    const spline *s = node->state;
    const bool periodic = s->border != VX_NEAREST && s->border != VX_CONSTANT;
    const bool reads_far =
        s->beyond == REPEAT || s->border == VX_WRAP || (periodic && s->beyond == EXTEND);
    vx_region needed = {.box = *output};
    for (int row = 0; row < 3 && input == 0; row++) {
        const int64_t length = vx_node_input(node, 0)->shape[row], margin = s->taps[row] / 2 + 1;
        double low = s->matrix[row][3], high = low;
        for (int axis = 0; axis < 3; axis++) {
            const double first = s->matrix[row][axis] * (double)output->start[axis];
            const double last = s->matrix[row][axis] * (double)(output->stop[axis] - 1);
            low += fmin(first, last);
            high += fmax(first, last);
        }
        const int64_t start = vx_clamp((int64_t)floor(low), 0, length - 1) - margin;
        const int64_t stop = vx_clamp((int64_t)ceil(high), 0, length - 1) + margin + 1;
        const bool all = !has_matrix(node) || (reads_far && (start < 0 || stop > length));
        needed.box.start[row] = all ? 0 : vx_max(start, 0);
        needed.box.stop[row] = all ? length : vx_min(stop, length);
    }
    return needed;
}

/* Positions are sums of fixed-point numbers, so they need no float64 and are the same in any tile.
 * Each coefficient has a second word, which keeps its rounding from adding up along a long row. The
 * sum is rounded to fewer bits than a double has, so three thirds are exactly 1. */
static void bind_matrix(vx_code *code, const spline *s)
{
    const int shift = POSITION_BITS - 1 - ilogb(s->reach);
    int64_t words[3][8];
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            const double scaled = ldexp(s->matrix[row][column], shift);
            words[row][column] = llround(scaled);
            words[row][4 + column] = llround(ldexp(scaled - round(scaled), FINE_BITS));
        }
        words[row][3] += 1 << (NOISY_BITS - 1);
    }
    vx_code_constants(code, "matrix", VOXCL_INT64, words, sizeof words / sizeof **words);
    vx_code_define(code, "FINE_BITS", FINE_BITS);
    vx_code_define(code, "NOISY_BITS", NOISY_BITS);
    vx_code_scalar(code, "shift", VOXCL_INT32, vx_int(shift));
    vx_code_scalar(code, "last_bit", VOXCL_FLOAT32, vx_double(ldexp(1, -shift)));
    vx_code_reach(code, 2 * (int64_t)s->reach);
}

static void bind_indices(vx_job *job, vx_code *code)
{
    static const char *const names[] = {"along_x", "along_y", "along_z"};
    voxcl_type type = VOXCL_FLOAT32;
    for (int i = 1; i < job->node->input_count; i++) {
        const voxcl_type own = vx_node_input(job->node, i)->type;
        if (job->target->has_double && own != VOXCL_FLOAT32 && voxcl_type_size(own) >= 4)
            type = VOXCL_FLOAT64;
    }
    vx_code_define_type(code, "INDEX", type);
    for (int axis = 0; axis < 3 && axis + 1 < job->node->input_count; axis++) {
        const vx_port indices = vx_job_input(job, axis + 1);
        vx_code_read(code, names[axis], &indices, type);
    }
}

static void bind_source(vx_job *job, vx_code *code, voxcl_type value)
{
    const vx_port source = vx_job_input(job, 0);
    const int64_t *size = vx_node_input(job->node, 0)->shape;
    vx_code_array(code, "source", &source.array, false);
    vx_code_triple(code, "source", "start", source.box.start);
    vx_code_triple(code, "source", "stop", source.box.stop);
    vx_code_triple(code, "source", "size", size);
    vx_code_reach(code, 4 * vx_max(size[0], vx_max(size[1], size[2])));
    vx_code_define_text(code, "SOURCE", voxcl_type_name(source.type));
    vx_code_define(code, "SOURCE_IS_FLOAT", vx_is_float(source.type));
    vx_code_define(code, "SOURCE_IS_VALUE", source.type == value);
}

static voxcl_status run(vx_job *job)
{
    const spline *s = job->node->state;
    const vx_port to = vx_job_output(job, 0);
    const voxcl_type value = vx_value_type(to.type);
    vx_code code = vx_job_code(job, job->target->cpu_shape ? CPU_LANES : 1);
    if (has_matrix(job->node))
        bind_matrix(&code, s);
    else
        bind_indices(job, &code);
    bind_source(job, &code, value);
    vx_code_write(&code, "dst", &to, value);
    vx_code_define_type(&code, "VALUE", value);
    vx_code_define_type(&code, "WEIGHT", vx_real_type(value));
    const vx_define defines[] = {{"DIMENSIONS", s->dimensions},
                                 {"TAPS_X", s->taps[VOXCL_X]},
                                 {"TAPS_Y", s->taps[VOXCL_Y]},
                                 {"TAPS_Z", s->taps[VOXCL_Z]}};
    for (size_t i = 0; i < VX_COUNT(defines); i++)
        vx_code_define(&code, defines[i].name, defines[i].value);
    vx_code_scalar(&code, "border", VOXCL_INT32, vx_int(s->border));
    vx_code_scalar(&code, "beyond", VOXCL_INT32, vx_int(s->beyond));
    vx_code_scalar(&code, "fill", value, vx_number_cast(s->fill, to.type));
    vx_cover cover = vx_cover_of(&job->box, 1);
    cover.cost = 64 + 4 * tap_count(s);
    return vx_launch_vectors(job, &code, "ops/geometry/sample_spline.cl", "sample_spline", cover);
}

const vx_op vx_op_sample_spline = {
    .name = "sample_spline",
    .family = "geometry",
    .summary = "Evaluate a B-spline of any order at given indices",
    .details =
        "SciPy's affine_transform and map_coordinates with prefilter=False, and with x first. The "
        "image holds the spline's coefficients, so an order above 1 blurs it unless it has been "
        "prefiltered; resample and remap do both steps. It works in indices, and a matrix gives a "
        "result with no geometry. Order 0 keeps the type, and the others give float32, or float64 "
        "from float64. With images of indices, a time point of the image must fit the device.",
    .params = params,
    .kind = VX_STENCIL,
    .values = VX_SAME_VALUES,
    .many_frames = true,
    .state_size = sizeof(spline),
    .infer = infer,
    .lineage = lineage,
    .region = region,
    .run = run,
};
