/* Thinning on one bit for each voxel. thinning.cl describes the method, and subfields.cl the bits.
 */
#include "algo/common/op.h"

typedef struct arguments {
    vx_args base;
    bool slices;
} arguments;

static const vx_param params[] = {
    VX_SLICES_PARAM(arguments),
    {0},
};

enum {
    CPU_LANES = 16,
    CPU_BLOCK = 4096, /* words */
    WORD_SPAN = 64,   /* voxels of a row whose even ones fill a word, and odd ones another */
};

typedef struct state {
    bool deep;     /* voxels have neighbours along z */
    bool by_label; /* another label counts as background */
} state;

/* The layout of an array of bits, in words. */
typedef struct subfields {
    int64_t count;
    int64_t row, plane, length; /* of one subfield */
    int64_t margin;             /* zeros before and after each */
    int64_t words;              /* in all */
    int64_t contact_arrays;     /* one for each pair of opposite neighbours, or none */
} subfields;

typedef struct thinning {
    vx_job *job;
    subfields layout;
    voxcl_buffer *alive, *marked, *contacts, *changed;
} thinning;

static subfields layout_of(const vx_node *node)
{
    const state *s = node->state;
    const int64_t *shape = vx_node_input(node, 0)->shape;
    subfields f = {.count = s->deep ? 8 : 4, .row = (shape[VOXCL_X] + 1) / WORD_SPAN + 1};
    f.plane = f.row * (vx_divide_up(shape[VOXCL_Y], 2) + 1);
    f.length = vx_round_up(f.plane * vx_divide_up(shape[VOXCL_Z], s->deep ? 2 : 1), CPU_LANES);
    f.margin = vx_round_up(s->deep * f.plane + f.row + 1, CPU_LANES);
    f.words = f.count * (f.margin + f.length) + f.margin;
    f.contact_arrays = !s->by_label ? 0 : s->deep ? 13 : 4;
    return f;
}

static int64_t array_bytes(const subfields *layout)
{
    return layout->words * (int64_t)sizeof(uint32_t);
}

static vx_code begin_code(const thinning *t, int lanes)
{
    const subfields *f = &t->layout;
    vx_code code = vx_job_code(t->job, lanes);
    vx_code_define(&code, "DEEP", ((const state *)t->job->node->state)->deep);
    vx_code_define(&code, "CONTACT_ARRAYS", f->contact_arrays);
    vx_code_triple(&code, "subfield", "pitch",
                   (int64_t[]){f->margin + f->length, f->row, f->plane});
    vx_code_scalar(&code, "margin", VOXCL_INT64, vx_int(f->margin));
    vx_code_scalar(&code, "words", VOXCL_INT64, vx_int(f->words));
    vx_code_buffer(&code, "alive", VOXCL_UINT32, t->alive, true);
    vx_code_buffer(&code, "contacts", VOXCL_UINT32, t->contacts, true);
    vx_code_reach(&code, f->words * vx_max(f->contact_arrays, 1));
    return code;
}

static voxcl_status pack(const thinning *t)
{
    const int64_t *shape = vx_node_input(t->job->node, 0)->shape;
    vx_port input = vx_job_input(t->job, 0);
    input.border = VX_CONSTANT;
    vx_code code = begin_code(t, 16);
    vx_code_read(&code, "src", &input, vx_value_type(input.type));
    vx_code_define_type(&code, "LABEL", input.type);
    vx_code_triple(&code, "image", "size", shape);
    const int64_t spans = vx_divide_up(shape[VOXCL_X], WORD_SPAN) * shape[VOXCL_Y] * shape[VOXCL_Z];
    return vx_launch_items(t->job, &code, "ops/objects/skeleton.cl", "pack_subfields", spans);
}

static voxcl_status unpack(const thinning *t)
{
    const vx_port output = vx_job_output(t->job, 0);
    vx_code code = begin_code(t, 16);
    vx_code_write(&code, "dst", &output, VOXCL_UINT8);
    return vx_launch_vectors(t->job, &code, "ops/objects/skeleton.cl", "unpack_subfields",
                             vx_cover_of(&t->job->box, 1));
}

/* Launches a kernel of thinning.cl on the subfields from `first` to before `stop`. */
static voxcl_status launch(const thinning *t, const char *kernel, int64_t first, int64_t stop,
                           int direction, int64_t round)
{
    const bool cpu = t->job->target->cpu_shape;
    vx_code code = begin_code(t, cpu ? CPU_LANES : 1);
    vx_code_buffer(&code, "marked", VOXCL_UINT32, t->marked, true);
    vx_code_buffer(&code, "changed", VOXCL_UINT32, t->changed, true);
    vx_code_scalar(&code, "direction", VOXCL_INT32, vx_int(direction));
    vx_code_scalar(&code, "round", VOXCL_UINT32, vx_int(round));
    const vx_cover cover = {
        .start = {0, 0, first},
        .stop = {t->layout.length, 1, stop},
        .block = {CPU_BLOCK, 1, 1},
        .group = 1,
    };
    return (cpu ? vx_launch_blocks : vx_launch_vectors)(t->job, &code, "ops/objects/thinning.cl",
                                                        kernel, cover);
}

/* Takes a layer from each side. */
static voxcl_status thin_once(const thinning *t, int64_t round)
{
    const int directions = ((const state *)t->job->node->state)->deep ? 6 : 4;
    for (int direction = 0; direction < directions; direction++) {
        VX_TRY(launch(t, "mark_border", 0, t->layout.count, direction, round));
        for (int64_t subfield = 0; subfield < t->layout.count; subfield++)
            VX_TRY(launch(t, "remove_marked", subfield, subfield + 1, direction, round));
    }
    return VOXCL_OK;
}

static voxcl_status run(vx_job *job)
{
    thinning t = {.job = job, .layout = layout_of(job->node)};
    const int64_t bytes = array_bytes(&t.layout);
    t.alive = vx_job_zeros(job, bytes);
    t.marked = vx_job_buffer(job, bytes);
    t.contacts = vx_job_zeros(job, bytes * t.layout.contact_arrays);
    t.changed = vx_job_zeros(job, sizeof(uint32_t));
    VX_TRY(pack(&t));
    for (int64_t round = 1;; round++) {
        VX_TRY(thin_once(&t, round));
        const uint32_t *changed = vx_job_download(job, t.changed, 0, sizeof *changed);
        if (!changed)
            return vx_failed();
        if (*changed < round)
            return unpack(&t);
        VX_TRY(vx_job_progress(job, (double)round / (double)(round + 10))); /* the end is unknown */
    }
}

static int64_t scratch(const vx_node *node, const vx_target *target, const vx_box *output)
{
    (void)target, (void)output;
    const subfields layout = layout_of(node);
    return array_bytes(&layout) * (2 + layout.contact_arrays) + (int64_t)sizeof(uint32_t);
}

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    vx_node_output(node)->type = VOXCL_UINT8;
    vx_node_output(node)->role = VOXCL_MASK;
    return vx_require_one_channel(vx_node_input(node, 0));
}

static const vx_op thinning_op = {
    .name = "skeleton",
    .kind = VX_GLOBAL,
    .state_size = sizeof(state),
    .infer = infer,
    .run = run,
    .scratch = scratch,
};

static vx_result *compose(vx_builder *b, vx_result *input, const void *parsed)
{
    const arguments *args = parsed;
    const state s = {
        .deep = input->info.shape[VOXCL_Z] > 1 && !args->slices,
        .by_label = input->info.role == VOXCL_LABELS,
    };
    vx_result *curves = vx_step(b, &thinning_op, &s, input);
    return s.by_label ? vx_call(b, "mask", input, {"mask", .result = curves}) : curves;
}

static void lineage(const void *args, const vx_result *result, vx_lineage *from)
{
    (void)args;
    from->values = result->info.role == VOXCL_LABELS ? VX_SAME_VALUES : VX_NEW_SCALE;
}

const vx_op vx_op_skeleton = {
    .name = "skeleton",
    .family = "objects",
    .summary = "Thin each object to curves one voxel wide",
    .details =
        "Peels a layer from each side in turn, and leaves the ends of curves and any voxel whose "
        "loss would change the topology. So every piece, tunnel and cavity remains, with objects "
        "connected through corners; a cavity keeps a closed surface around it, so use fill_holes "
        "first. A skeleton is its own skeleton, and the same on every device. It is centred in "
        "voxels, whatever the spacing. Any value but 0 is foreground, and the result is a mask; on "
        "labels each object is thinned alone, and keeps its label. It needs each time point whole "
        "on the device.",
    .params = params,
    .kind = VX_COMPOSITE,
    .compose = compose,
    .lineage = lineage,
};
