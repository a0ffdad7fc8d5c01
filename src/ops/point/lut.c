#include <inttypes.h>

#include "algo/common/op.h"

typedef struct arguments {
    vx_args base;
    vx_result *table;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, table, IMAGE), .required = true,
     .help = "An image of one row, with an entry for each value from 0."},
    {0},
};

static voxcl_status check_table(const voxcl_info *table, int64_t channels)
{
    const int64_t *n = table->shape;
    if (n[VOXCL_Y] > 1 || n[VOXCL_Z] > 1 || n[VOXCL_T] > 1)
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes one row, and the image has the axes %s; an array with an entry in "
                       "each row needs the axes xc",
                       table->axes);
    if (vx_info_samples(table) > INT32_MAX)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "it has more than 2^31 - 1 samples");
    if (channels > 1 && n[VOXCL_C] > 1 && channels != n[VOXCL_C])
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it has %" PRId64 " channels, and the image has %" PRId64
                       "; pick one of either with channel",
                       n[VOXCL_C], channels);
    return VOXCL_OK;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    voxcl_info *output = vx_node_output(node);
    const voxcl_info *table = &args->table->info;
    if (vx_is_float(output->type))
        return vx_fail(VOXCL_ERROR_ARGUMENT,
                       "it takes integers, and the image is %s; make some with cast, or with "
                       "rescale out_range=0,255 type=uint8",
                       voxcl_type_name(output->type));
    VX_TRY(vx_add_context(check_table(table, output->shape[VOXCL_C]), "table"));
    const bool renumbers =
        output->role == VOXCL_LABELS && !vx_is_float(table->type) && table->shape[VOXCL_C] == 1;
    if (table->role != VOXCL_INTENSITY || (output->role != VOXCL_COLOUR && !renumbers))
        output->role = table->role;
    if (table->shape[VOXCL_C] > 1)
        vx_info_add_axis(output, VOXCL_C, table->shape[VOXCL_C]);
    output->type = table->type;
    VX_TRY(vx_info_settle(output));
    return vx_node_add_input(node, args->table, false);
}

static vx_region region(const vx_node *node, int input, const vx_box *output)
{
    return (vx_region){.box = input == 0 ? *output : vx_whole_box(vx_node_input(node, input))};
}

static voxcl_status run(vx_job *job)
{
    const vx_port from = vx_job_input(job, 0), table = vx_job_input(job, 1);
    const vx_port to = vx_job_output(job, 0);
    const voxcl_type type = vx_value_type(to.type);
    const bool bytes = voxcl_type_size(from.type) == 1 && voxcl_type_size(type) == 1;
    vx_code code = vx_job_code(job, job->target->cpu_shape || bytes ? 16 : 4);
    vx_code_read(&code, "src", &from, VOXCL_INT32);
    vx_code_read(&code, "table", &table, type);
    vx_code_write(&code, "dst", &to, type);
    vx_code_define(&code, "REPEATS", to.channels / from.channels);
    vx_code_define(&code, "TABLE_CHANNELS", table.channels);
    const int64_t entries = vx_node_input(job->node, 1)->shape[VOXCL_X];
    vx_code_scalar(&code, "last", VOXCL_INT32, vx_int(entries - 1));
    vx_code_define_type(&code, "T", type);
    vx_code_define(&code, "FEW_BYTES",
                   job->target->cpu_shape && voxcl_type_size(type) == 1 && table.channels == 1 &&
                       entries <= 256);
    return vx_launch_vectors(job, &code, "ops/point/lut.cl", "lut",
                             vx_cover_of(&job->box, to.channels));
}

const vx_op vx_op_lut = {
    .name = "lut",
    .values = VX_MAPPED,
    .family = "point",
    .summary = "Replace integers by the entries of a table",
    .details = "Gives the table's type. A value outside the table takes its first or last entry. A "
               "table with channels gives those channels to an image with one, and otherwise has "
               "one for each of the image's. Labels stay labels under a table of integers with one "
               "channel.",
    .params = params,
    .kind = VX_STENCIL,
    .many_frames = true,
    .infer = infer,
    .region = region,
    .run = run,
};
