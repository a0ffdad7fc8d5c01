/* A user's program, in the common part of C and C++, for building against an installed voxcl. */
#include <stdio.h>
#include <string.h>

#include <voxcl/runtime.h>
#include <voxcl/voxcl.h>

int main(int argc, char **argv)
{
    voxcl_threshold_options options;
    memset(&options, 0, sizeof options);
    options.lower = voxcl_num(200);

    voxcl_image *image = voxcl_read(argv[argc - 1], NULL);
    voxcl_image *mask = voxcl_threshold(image, &options);
    const voxcl_status status = voxcl_write(voxcl_default_engine(), mask, "mask.png");
    if (status != VOXCL_OK)
        fprintf(stderr, "%s\n", voxcl_last_error());
    voxcl_image_release(mask);
    voxcl_image_release(image);
    return status != VOXCL_OK;
}
