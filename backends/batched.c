/* The batched backend: the differentiated program as it stands, one node at a time over a block of
 * paths. All that it prepares is a row for each value. */
#include "backends/cpu/frame.h"
#include "backends/cpu/isa.h"
#include "codegen/bytecode/instructions.h"

enum { WIDEST = 32 }; /* vectors to a row */

typedef struct batched_code {
    aj_block_code block;
    aj_layout layout;
    aj_place *places; /* by node */
} batched_code;

static bool emit(const aj_build *build, aj_text *text, aj_error *error) {
    (void)error;
    aj_program_print(build->program, text);
    return true;
}

static void run_call(const batched_code *code, const aj_frame *frame, const aj_node *node,
                     aj_place result) {
    const aj_program *program = code->block.build->program;
    aj_place arguments[AJ_MAX_NATIVE_VALUES];
    for (size_t k = 0; k < node->count; k++)
        arguments[k] = code->places[aj_operands(program, node)[k]];
    aj_frame_call(frame, &program->natives[node->immediate], arguments, result);
}

static inline void run_primitive(const batched_code *code, const aj_frame *frame, aj_opcode op,
                                 const aj_id *operands, size_t count, aj_place result) {
    uint32_t words[1 + AJ_MOST_OPERANDS] = {result};
    aj_pattern pattern = {op, .form = AJ_EMPTY_FORM};
    for (size_t k = 0; k < count; k++) {
        aj_place place = code->places[operands[k]];
        pattern.form = aj_form_append(pattern.form, aj_is_scalar(place));
        words[1 + k] = place & ~AJ_SCALAR;
    }
    code->block.isa->operate(frame, aj_instruction_of(pattern), words);
}

static void run(const aj_block_code *head, const aj_block *block) {
    const batched_code *code = (const batched_code *)head;
    const aj_program *program = head->build->program;
    aj_frame frame = aj_frame_enter(head, &code->layout, block);
    for (size_t i = 0; i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        if (node->op == AJ_OP_CALL)
            run_call(code, &frame, node, code->places[i]);
        else if (!aj_is_leaf(node->op))
            run_primitive(code, &frame, node->op, aj_operands(program, node), node->count,
                          code->places[i]);
    }
    for (size_t c = 0; c < program->results.count; c++) {
        aj_place column = (aj_place)(code->layout.draws + c);
        if (code->places[program->results.items[c]] != column)
            run_primitive(code, &frame, AJ_OP_STOP, &program->results.items[c], 1, column);
    }
}

static bool place_values(batched_code *code, const aj_build *build, aj_error *error) {
    const aj_program *program = build->program;
    aj_allocator allocator;
    bool ok = aj_allocator_init(&allocator, program, build->tape->draws.count, build->table_size);
    for (aj_id i = 0; ok && i < program->nodes.count; i++) {
        const aj_node *node = &program->nodes.items[i];
        for (size_t k = 0; k < node->count; k++)
            aj_allocator_read(&allocator, aj_operands(program, node)[k]);
        aj_allocator_write(&allocator, i);
    }
    code->layout = allocator.layout;
    code->places = allocator.places;
    allocator.places = NULL;
    aj_allocator_free(&allocator);
    return ok || aj_fail_memory(error);
}

static void release(aj_code *code) {
    if (code)
        free(((batched_code *)code)->places);
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    batched_code *code = calloc(1, sizeof *code);
    if (!(code || aj_fail_memory(error)) || !aj_block_code_init(&code->block, build, error) ||
        !place_values(code, build, error)) {
        release((aj_code *)code);
        return NULL;
    }
    aj_frame_plan(&code->block, &code->layout, WIDEST);
    code->block.run = run;
    return &code->block.code;
}

const aj_backend aj_backend_batched = {.name = "batched",
                                       .storage_penalty = 1.1,
                                       .probe = aj_frame_probe,
                                       .emit = emit,
                                       .compile = compile,
                                       .release = release,
                                       .open = aj_block_open,
                                       .sum = aj_block_sum,
                                       .close = aj_block_close};
