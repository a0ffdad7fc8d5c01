/* custom: a few lines of the user's OpenCL C, as a stencil like any other. */
#include <math.h>

#include "algo/stencil/stencil.h"
#include "ops/nonlinear/body.h"
#include "runtime/source.h"

typedef struct arguments {
    vx_args base;
    const char *code, *file;
    vx_per_axis radius;
    vx_edge edge;
    bool slices;
} arguments;

static const vx_param params[] = {
    {VX_PARAM(arguments, code, TEXT),
     .help = "The body of an OpenCL C function that returns a float, or just an expression. "
             "Give this or file."},
    {VX_PARAM(arguments, file, TEXT), .help = "A file that holds the code."},
    {VX_PARAM(arguments, radius, LENGTHS), .fallback = "0", .maximum = VX_MAX_RADIUS,
     .help = "How far at() reaches."},
    VX_BORDER_PARAM(arguments),
    VX_FILL_PARAM(arguments),
    VX_SLICES_PARAM(arguments),
    {0},
};

typedef struct custom {
    vx_stencil stencil;
    vx_program_source body;
    bool is_expression;
} custom;

static void free_state(void *state)
{
    vx_text_free(&((custom *)state)->body.text);
}

static voxcl_status take_code(custom *c, const char *code, const char *path)
{
    if (!code)
        return vx_failed();
    VX_TRY(vx_program_source_assemble(&c->body, code, path, &(voxcl_program_options){0}));
    VX_TRY(vx_check_body(c->body.text.data, &c->is_expression));

    /* Code that stops short is found out at the tokens that close it: call those its last line. */
    size_t last = 1;
    for (const char *at = code; *at; at++)
        last += *at == '\n' && at[1];
    vx_program_source_add_line_mark(&c->body.text, last, path);
    return vx_text_string(&c->body.text) ? VOXCL_OK : VOXCL_ERROR_MEMORY;
}

static voxcl_status infer(vx_node *node, const void *parsed)
{
    const arguments *args = parsed;
    custom *c = node->state;
    const char *code = args->code, *path = args->file;
    if (!code == !path)
        return vx_fail(VOXCL_ERROR_ARGUMENT, "give either code= or file=");
    double radius[3];
    VX_TRY(vx_args_reach(args, &args->radius, vx_node_input(node, 0), args->slices, radius));
    for (int axis = 0; axis < 3; axis++)
        c->stencil.before[axis] = c->stencil.after[axis] = (int64_t)floor(radius[axis] + 1e-6);
    VX_TRY(vx_stencil_set_border(&c->stencil, args, &args->edge));
    vx_give_real(node);
    vx_node_output(node)->type = VOXCL_FLOAT32;

    char *from_file = path ? vx_program_source_load(path) : NULL;
    const voxcl_status status = take_code(c, path ? from_file : code, path ? path : "code");
    free(from_file);
    return status;
}

static voxcl_status run(vx_job *job)
{
    const custom *c = job->node->state;
    const int64_t *radius = c->stencil.before;
    vx_port from = vx_job_input(job, 0);
    const vx_port to = vx_job_output(job, 0);
    from.border = c->stencil.border;
    from.fill = c->stencil.fill;

    vx_code code = vx_job_code(job, 1);
    vx_code_read(&code, "src", &from, VOXCL_FLOAT32);
    vx_code_write(&code, "dst", &to, VOXCL_FLOAT32);
    vx_code_reach(&code, (job->box.stop[VOXCL_X] + radius[0]) * from.channels);
    vx_code_define(&code, "CUSTOM_CHANNELS", from.channels);
    vx_code_define(&code, "CUSTOM_RADIUS_X", radius[0]);
    vx_code_define(&code, "CUSTOM_RADIUS_Y", radius[1]);
    vx_code_define(&code, "CUSTOM_RADIUS_Z", radius[2]);
    /* The user's code comes last, so that its macros and pragmas change none of ours. */
    vx_text_printf(
        &code.defines, "#include \"ops/nonlinear/custom.cl\"\nCUSTOM_FUNCTION {{%s%s%s}\n",
        c->is_expression ? " return" : "", c->body.text.data, c->is_expression ? ";" : "");

    vx_cover cover = vx_cover_of(&job->box, from.channels);
    cover.cost = 4 * vx_stencil_cells(&c->stencil) + VX_UNKNOWN_COST;
    cover.guessed = true;
    return vx_launch_vectors(job, &code, "ops/nonlinear/custom_end.cl", "your_code", cover);
}

const vx_op vx_op_custom = {
    .name = "custom",
    .family = "nonlinear",
    .summary = "Filter with your own OpenCL C",
    .details =
        "The code runs for each sample. It reads its neighbours in the same channel as floats "
        "with at(dx, dy, dz), and its own position as x, y and z. An offset past the radius is "
        "clamped to it. A path that returns nothing gives NaN. Gives float32.",
    .params = params,
    .kind = VX_STENCIL,
    .narrows = true,
    .state_size = sizeof(custom),
    .infer = infer,
    .free_state = free_state,
    .region = vx_stencil_region,
    .run = run,
    .explain = vx_stencil_explain,
};
