/* Writes, copies and reads regions of a texture. */
#include "example.h"

enum {
    WIDTH = 64,
    HEIGHT = 48
};

int main(void)
{
    static uint16_t black[HEIGHT][WIDTH], sheet[20][30], page[HEIGHT][WIDTH];
    fill_with_noise(sheet, sizeof sheet);
    voxcl_context *context = voxcl_context_open(NULL, NULL);
    voxcl_scope *scope = voxcl_scope_create(context);
    voxcl_texture *texture = voxcl_scope_texture(
        scope, voxcl_texture_create(context, WITH(voxcl_texture_options, .width = WIDTH,
                                                  .height = HEIGHT, .type = VOXCL_UINT16)));
    voxcl_scope_check(scope, voxcl_texture_write(texture, NULL, black));

    /* A 9x7 stamp from (5, 2) of the sheet goes to (3, 4), and is copied from there to (40, 30). */
    const voxcl_region stamp = {.origin = {3, 4}, .size = {9, 7}, .row_pitch = sizeof *sheet};
    voxcl_scope_check(scope, voxcl_texture_write(texture, &stamp, &sheet[2][5]));
    voxcl_scope_check(scope, voxcl_texture_copy(texture, (size_t[3]){40, 30}, texture, &stamp));

    /* Only the lower right corner is read back, into its own place on the page. */
    const voxcl_region corner = {.origin = {32, 24}, .row_pitch = sizeof *page};
    voxcl_scope_check(scope, voxcl_texture_read(texture, &corner, &page[24][32]));

    size_t wrong = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            wrong +=
                page[y][x] != (x >= 40 && x < 49 && y >= 30 && y < 37 ? sheet[y - 28][x - 35] : 0);

    /* A region out of bounds is refused, and does no harm. */
    wrong += voxcl_texture_copy(texture, (size_t[3]){60, 0}, texture, &stamp) == VOXCL_OK;
    printf("as expected: %s\n", voxcl_last_error());
    voxcl_context_release(context);
    return verdict(voxcl_scope_finish(scope), wrong);
}
