#include "base/rows.h"

#include <string.h>

static vx_column *next_column(vx_rows *rows, const char *name, voxcl_type type)
{
    const vx_column fresh = {.view = {.size = sizeof(voxcl_column), .name = name, .type = type}};
    if (!rows->failed && rows->next == rows->columns.count)
        rows->failed = VX_PUSH(rows->columns, fresh) != VOXCL_OK;
    return rows->failed ? NULL : &rows->columns.items[rows->next++];
}

static void put_cell(vx_rows *rows, vx_column *column, const void *cell, size_t size)
{
    if (vx_reserve(&column->view.values, &column->capacity, rows->count + 1, size) == VOXCL_OK)
        memcpy((char *)column->view.values + rows->count * size, cell, size);
    else
        rows->failed = true;
}

void vx_rows_put(vx_rows *rows, const char *name, vx_number value)
{
    vx_column *column = next_column(rows, name, value.type);
    if (column)
        put_cell(rows, column, &value.u, sizeof value.u);
}

void vx_rows_put_text(vx_rows *rows, const char *name, const char *text)
{
    vx_column *column = next_column(rows, name, VOXCL_NO_TYPE);
    if (column && !column->text)
        column->text = vx_strdup(text);
    if (column && column->text)
        put_cell(rows, column, &column->text, sizeof column->text);
    else
        rows->failed = true;
}

voxcl_status vx_rows_end_row(vx_rows *rows, bool keep)
{
    if (rows->failed)
        return vx_fail(VOXCL_ERROR_MEMORY, "out of host memory for a table");
    rows->next = 0;
    rows->count += keep;
    for (size_t i = 0; i < rows->columns.count; i++)
        rows->columns.items[i].view.rows = rows->count;
    return VOXCL_OK;
}

const voxcl_column *vx_rows_find(const vx_rows *rows, const char *name)
{
    for (size_t i = 0; i < rows->columns.count; i++)
        if (strcmp(rows->columns.items[i].view.name, name) == 0)
            return &rows->columns.items[i].view;
    return NULL;
}

vx_number vx_column_number(const voxcl_column *column, size_t row)
{
    return vx_number_load((const uint64_t *)column->values + row, column->type);
}

void vx_rows_free(vx_rows *rows)
{
    for (size_t i = 0; i < rows->columns.count; i++) {
        free((void *)rows->columns.items[i].view.values);
        free(rows->columns.items[i].text);
    }
    free(rows->columns.items);
    *rows = (vx_rows){0};
}
