/* voxcl run: asks for all that a chain gives in one request, so that the results share their work.
 */
#include <stdio.h>

#include <voxcl/runtime.h>

#include "commands.h"
#include "json.h"
#include "report.h"
#include "work.h"

static voxcl_status ask_for_output(voxcl_request *request, const cli_output *output)
{
    const cli_step *source = output->source;
    return source->table ? voxcl_request_write_table(request, source->table, output->path)
                         : voxcl_request_write_image(request, source->image, output->path);
}

/* An image that nothing uses is computed all the same, for --profile and for what it reports. */
static voxcl_status ask_for_step(voxcl_request *request, const cli_step *step)
{
    if (step->table)
        return step->is_used ? VOXCL_OK : voxcl_request_add_table(request, step->table);
    voxcl_table *values = voxcl_image_values(step->image);
    const voxcl_status status = values ? voxcl_request_add_table(request, values) : VOXCL_OK;
    return status != VOXCL_OK || step->is_used ? status
                                               : voxcl_request_add_image(request, step->image);
}

static exit_status ask_for_results(voxcl_request *request, const cli_chain *chain)
{
    for (size_t i = 0; i < chain->output_count; i++)
        if (ask_for_output(request, &chain->outputs[i]) != VOXCL_OK)
            return library_failure();
    for (size_t i = 0; i < chain->step_count; i++)
        if (ask_for_step(request, &chain->steps[i]) != VOXCL_OK)
            return library_failure();
    return SUCCESS;
}

static exit_status explain(voxcl_request *request, bool as_json)
{
    const char *plan = voxcl_request_explain(request);
    if (!plan)
        return library_failure();
    if (as_json) {
        json out = {0};
        json_begin_object(&out, NULL);
        json_string(&out, "plan", plan);
        json_end_object(&out);
    } else {
        fputs(plan, stdout);
    }
    return SUCCESS;
}

static exit_status carry_out(const arguments *args, const cli_run *run)
{
    const char *device = args->options[OPTION_DEVICE];
    const bool as_json = args->options[OPTION_JSON] != NULL;
    exit_status status = ask_for_results(run->request, run->chain);
    if (status != SUCCESS)
        return status;
    /* A device that was asked for must exist, even if the chain turns out to need none. */
    if (device && !voxcl_device_find(device))
        return library_failure();
    if (args->options[OPTION_EXPLAIN])
        return explain(run->request, as_json);
    status = work_on(run->request);
    if (status != SUCCESS)
        return status;
    return as_json ? report_json(run) : report_text(run);
}

static exit_status run_chain(const arguments *args, const cli_chain *chain)
{
    const voxcl_engine_options options = {
        .size = sizeof options,
        .device = args->options[OPTION_DEVICE],
        .no_fuse = args->options[OPTION_NO_FUSE] != NULL,
        .profile = args->options[OPTION_PROFILE] != NULL,
    };
    voxcl_engine *engine = voxcl_engine_create(&options);
    const cli_run run = {chain, engine, voxcl_request_create(engine), options.profile};
    const exit_status status = run.request ? carry_out(args, &run) : library_failure();
    voxcl_request_release(run.request);
    voxcl_engine_release(engine);
    return status;
}

exit_status run_command(const arguments *args)
{
    voxcl_image *input = read_input(args, args->words[0]);
    if (!input)
        return library_failure();
    cli_chain chain;
    exit_status status = chain_build(&chain, input, args->words + 1, args->count - 1);
    voxcl_image_release(input);
    if (status == SUCCESS)
        status = run_chain(args, &chain);
    chain_free(&chain);
    return status;
}
