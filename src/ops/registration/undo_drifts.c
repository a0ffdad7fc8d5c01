/* Resampling each time point by a transform of its own. */
#include "ops/registration/drift.h"

typedef struct state {
    vx_sampler sampler;
    const vx_drift *drifts; /* the caller's, which only `infer` reads */
    vx_matrix *maps;        /* between indices, for each time point */
} state;

static voxcl_status infer(vx_node *node, const void *args)
{
    (void)args;
    state *s = node->state;
    const voxcl_info *film = vx_node_input(node, 0);
    if (!(s->maps = vx_alloc((size_t)film->shape[VOXCL_T], sizeof *s->maps)))
        return VOXCL_ERROR_MEMORY;
    for (int64_t t = 0; t < film->shape[VOXCL_T]; t++)
        VX_TRY(vx_index_map(film, &s->drifts[t].transform, film, &s->maps[t]));
    s->sampler.map = vx_identity;
    s->sampler.varies = true;
    return vx_sampler_settle(node);
}

static void free_state(void *freed)
{
    free(((state *)freed)->maps);
}

static voxcl_status run(vx_job *job)
{
    const state *s = job->node->state;
    vx_sampler own = s->sampler;
    VX_TRY(vx_sampler_set_map(&own, job->node->images.items, &s->maps[job->frame]));
    return vx_sampler_run_with(job, &own);
}

static const vx_op undo_op = {
    .name = "stabilize",
    .kind = VX_STENCIL,
    .state_size = sizeof(state),
    .infer = infer,
    .free_state = free_state,
    .region = vx_sampler_region,
    .run = run,
    .explain = vx_sampler_explain,
};

vx_result *vx_undo_drifts(vx_builder *builder, vx_result *film, const vx_sampler *how,
                          const vx_drift *drifts)
{
    const state s = {*how, .drifts = drifts};
    return vx_step(builder, &undo_op, &s, film);
}
