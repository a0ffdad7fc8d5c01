/* Between the runtime and the lazy images of <voxcl/voxcl.h>.
 *
 * An image here has one time point and up to four channels. With a z axis it is a 3D texture. Its
 * pixels stay on the device if the texture is of the engine's own context, and else pass through
 * the host. */
#ifndef VOXCL_RUNTIME_IMAGES_H
#define VOXCL_RUNTIME_IMAGES_H

#include <voxcl/engine.h>
#include <voxcl/runtime/texture.h>

VOXCL_BEGIN

/* Opens the engine's device, and gives the context that it works in. Borrowed. */
VOXCL_API voxcl_context *voxcl_engine_context(voxcl_engine *engine);

/* Computes `image` into a new texture of the engine's context, in the nearest format. */
VOXCL_API voxcl_texture *voxcl_texture_from_image(voxcl_engine *engine, voxcl_image *image,
                                                  bool normalized);

/* Computes `image` into a texture of any context that has its size, type and channels. */
VOXCL_API voxcl_status voxcl_texture_write_image(voxcl_texture *texture, voxcl_engine *engine,
                                                 voxcl_image *image);

/* An image of what the texture holds now, with its channels in memory order. It takes its axes,
 * geometry and role from `like`, which has its size, or may be NULL. */
VOXCL_API voxcl_image *voxcl_image_from_texture(voxcl_engine *engine, voxcl_texture *texture,
                                                const voxcl_image *like);

VOXCL_END

#endif
