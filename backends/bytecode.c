/* The bytecode backend: fused register code in a vector VM. It needs no compiler and no executable
 * memory. */
#include "codegen/bytecode/bytecode.h"
#include "backends/cpu/frame.h"
#include "backends/cpu/isa.h"

typedef struct bytecode_code {
    aj_block_code block;
    aj_bytecode bytecode;
} bytecode_code;

static bool generate(const aj_build *build, aj_bytecode *bytecode, aj_error *error) {
    return aj_bytecode_generate(build->program, build->tape->draws.count, bytecode) ||
           aj_fail_memory(error);
}

static bool emit(const aj_build *build, aj_text *text, aj_error *error) {
    aj_bytecode bytecode;
    bool ok = generate(build, &bytecode, error);
    if (ok)
        aj_bytecode_print(&bytecode, text);
    free(bytecode.words.items);
    return ok;
}

static void run(const aj_block_code *code, const aj_block *block) {
    const aj_bytecode *bytecode = &((const bytecode_code *)code)->bytecode;
    aj_frame frame = aj_frame_enter(code, &bytecode->layout, block);
    code->isa->execute(&frame, bytecode->words.items, bytecode->program->natives);
}

static void release(aj_code *code) {
    if (code)
        free(((bytecode_code *)code)->bytecode.words.items);
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    bytecode_code *code = calloc(1, sizeof *code);
    if (!(code || aj_fail_memory(error)) || !aj_block_code_init(&code->block, build, error) ||
        !generate(build, &code->bytecode, error)) {
        release((aj_code *)code);
        return NULL;
    }
    aj_frame_plan(&code->block, &code->bytecode.layout);
    code->block.run = run;
    return &code->block.code;
}

const aj_backend aj_backend_bytecode = {
    .name = "bytecode",
    .target = {.storage_penalty = 1.1, .most_kept = 1 << 17, .most_columns = 512},
    .probe = aj_frame_probe,
    .emit = emit,
    .compile = compile,
    .release = release,
    .open = aj_block_open,
    .sum = aj_block_sum,
    .rows = aj_block_rows,
    .close = aj_block_close};
