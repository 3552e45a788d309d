#include "backends/cpu/frame.h"

#include "backends/cpu/isa.h"

enum {
    WIDEST = 128, /* chunks come in multiples of this */
    EFFICIENT_VECTORS = 16,
    CACHE_BYTES = 2 << 20,
    MEMORY_BYTES = 64 << 20
};

void aj_frame_plan(aj_block_code *code, const aj_layout *layout) {
    size_t bytes_per_path = aj_layout_rows(layout) * sizeof(double), width = WIDEST;
    while (width > EFFICIENT_VECTORS * code->isa->lanes && width * bytes_per_path > CACHE_BYTES)
        width /= 2;
    while (width > 8 && width * bytes_per_path > MEMORY_BYTES)
        width /= 2;
    code->width = width;
    code->narrows = true;
    code->work_bytes =
        (layout->registers * width + layout->table_size + layout->constants) * sizeof(double);
}

/* The table and the constants are copied side by side, so that one number names any scalar. */
aj_frame aj_frame_enter(const aj_block_code *code, const aj_layout *layout, const aj_block *block) {
    double *scalars = (double *)block->work + layout->registers * block->width;
    if (layout->table_size)
        memcpy(scalars, block->table, layout->table_size * sizeof *scalars);
    if (layout->constants)
        memcpy(scalars + layout->table_size, code->build->program->constants.items,
               layout->constants * sizeof *scalars);
    double *rows = block->columns - layout->draws * block->width;
    return (aj_frame){rows, scalars, block->width, block};
}

void aj_frame_call(const aj_frame *frame, const aj_native *native, const aj_place *arguments,
                   aj_place result) {
    double values[AJ_MAX_NATIVE_VALUES];
    for (size_t lane = 0; lane < frame->width; lane++) {
        for (size_t k = 0; k < native->arguments; k++)
            values[k] = aj_is_scalar(arguments[k]) ? frame->scalars[arguments[k] - AJ_SCALAR]
                                                   : aj_frame_row(frame, arguments[k])[lane];
        aj_frame_row(frame, result)[lane] = aj_native_value(native, values);
    }
}

aj_probe aj_frame_probe(int device) {
    (void)device;
    aj_error error;
    const aj_isa *isa = aj_isa_choose(&error);
    if (!isa)
        return aj_probe_refusal(&error);
    aj_probe probe = {.available = true};
    aj_isa_describe(isa, probe.detail, sizeof probe.detail);
    return probe;
}
