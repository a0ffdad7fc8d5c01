/* voxcl devices: the OpenCL devices of all platforms. */
#include <inttypes.h>
#include <stdio.h>

#include <voxcl/runtime.h>

#include "commands.h"
#include "json.h"
#include "text.h"

static const char *type_name(voxcl_device_type type)
{
    switch (type) {
    case VOXCL_DISCRETE_GPU:
    case VOXCL_INTEGRATED_GPU:
        return "gpu";
    case VOXCL_ACCELERATOR:
        return "accelerator";
    case VOXCL_CPU:
        return "cpu";
    case VOXCL_SIMULATOR:
        return "simulator";
    }
    return "unknown";
}

static void device_json(json *out, const voxcl_device_info *device)
{
    json_begin_object(out, NULL);
    json_uint(out, "index", device->index);
    json_string(out, "name", device->name);
    json_string(out, "type", type_name(device->type));
    json_string(out, "platform", device->platform);
    json_string(out, "driver_version", device->driver_version);
    json_bool(out, "default", device->is_default);
    json_uint(out, "compute_units", device->compute_units);
    json_uint(out, "global_memory", device->global_memory);
    json_uint(out, "max_allocation", device->max_allocation);
    json_uint(out, "local_memory", device->local_memory);
    json_uint(out, "max_work_group", device->max_work_group);
    json_bool(out, "shares_host_memory", device->shares_host_memory);
    json_bool(out, "has_double", device->has_double);
    json_end_object(out);
}

static void print_details(const voxcl_device_info *device)
{
    printf("    driver              %s\n", device->driver_version);
    printf("    largest allocation  %s\n", size_text(device->max_allocation).text);
    printf("    local memory        %s\n", size_text(device->local_memory).text);
    printf("    largest work-group  %zu\n", device->max_work_group);
    printf("    shares host memory  %s\n", device->shares_host_memory ? "yes" : "no");
    printf("    float64             %s\n", device->has_double ? "yes" : "no");
}

static void print_device(const voxcl_device_info *device, bool verbose)
{
    printf("%-3zu %s%s\n", device->index, device->name, device->is_default ? " (default)" : "");
    printf("    %s, %" PRIu32 " compute units, %s, on %s\n", type_name(device->type),
           device->compute_units, size_text(device->global_memory).text, device->platform);
    if (verbose)
        print_details(device);
}

exit_status devices_command(const arguments *args)
{
    size_t count = 0;
    if (voxcl_device_count(&count) != VOXCL_OK || (count == 0 && !voxcl_device_find(NULL)))
        return library_failure();
    if (!args->options[OPTION_JSON]) {
        for (size_t i = 0; i < count; i++)
            print_device(voxcl_device_describe(voxcl_device_at(i)), args->options[OPTION_VERBOSE]);
        return SUCCESS;
    }
    json out = {0};
    json_begin_list(&out, NULL);
    for (size_t i = 0; i < count; i++)
        device_json(&out, voxcl_device_describe(voxcl_device_at(i)));
    json_end_list(&out);
    return SUCCESS;
}
