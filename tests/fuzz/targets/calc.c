/* calc's expressions, from text to device code. The first two bytes choose the images' types. */
#include "fuzz.h"
#include "ops/point/expression.h"

/* The device code, to be freed; NULL if the text is refused. */
static char *translate(const char *text, const voxcl_info types[2])
{
    const voxcl_info *const images[] = {&types[0], &types[1], NULL, &types[1]};
    vx_expression parts = {0};
    vx_translation result = {0};
    char *code = NULL;
    if (vx_parse_expression(text, (bool[]){true, true, false, true}, &parts) == VOXCL_OK) {
        for (const vx_part *part = parts.items; part < parts.items + parts.count; part++)
            for (int i = 0; part->kind == VX_PART_OPERATION && i < part->op->arity; i++)
                require(part->operands[i] >= 0 && part->operands[i] < part - parts.items);
        require(vx_translate(&parts, images, &types[0], &result) == VOXCL_OK);
        code = vx_text_take(&result.code);
    }
    free(result.constants.items);
    free(parts.items);
    return code;
}

/* Brackets around the whole change nothing, unless they take it past a limit. */
static void check_bracketed(const char *text, const voxcl_info types[2], const char *code)
{
    vx_text bracketed = {0};
    vx_text_printf(&bracketed, "(%s)", text);
    char *same = translate(bracketed.data, types);
    require(same ? strcmp(same, code) == 0 : !!strstr(voxcl_last_error(), "several steps"));
    free(same);
    vx_text_free(&bracketed);
}

bool fuzz(char *bytes, size_t count)
{
    if (count < 2)
        return false;
    voxcl_info types[2];
    for (int i = 0; i < 2; i++) {
        const unsigned choice = (unsigned char)bytes[i];
        types[i] = (voxcl_info){.type = VOXCL_UINT8 + choice % VOXCL_FLOAT64,
                                .role = choice & 1 ? VOXCL_MASK : VOXCL_INTENSITY,
                                .shape = {choice & 2 ? 1 << 30 : 7, 5, 3, 2, 3}};
    }
    char *code = translate(bytes + 2, types);
    if (!code)
        return fuzz_refused();
    check_bracketed(bytes + 2, types, code);
    free(code);
    return true;
}
