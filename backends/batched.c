/* The batched backend: the differentiated program as it stands, one node at a time over a block of
 * paths. All that it prepares is each node's row and row operation. */
#include "backends/cpu/frame.h"
#include "backends/cpu/isa.h"
#include "codegen/bytecode/instructions.h"

/* One node, or a prefetch. A call's operands are its native op, and where its places start in
 * `arguments`. */
typedef struct batched_step {
    aj_instruction instruction;
    uint32_t to, operands[3];
} batched_step;

typedef struct batched_code {
    aj_block_code block;
    aj_layout layout;
    AJ_VECTOR(batched_step) steps;
    AJ_VECTOR(aj_place) arguments;
} batched_code;

static bool emit(const aj_build *build, aj_text *text, aj_error *error) {
    (void)error;
    aj_program_print(build->program, text);
    return true;
}

static void run(const aj_block_code *head, const aj_block *block) {
    const batched_code *code = (const batched_code *)head;
    const aj_row_operation *operations = head->isa->operations;
    aj_frame frame = aj_frame_enter(head, &code->layout, block);
    const batched_step *step = code->steps.items;
    for (size_t left = code->steps.count; left; left--, step++) {
        const uint32_t *x = step->operands;
        if (step->instruction < AJ_DO_CALL)
            operations[step->instruction](&frame, step->to, x[0], x[1], x[2]);
        else if (step->instruction == AJ_DO_PREFETCH)
            aj_frame_prefetch(&frame, step->to);
        else
            aj_frame_call(&frame, &head->build->program->natives[x[0]],
                          code->arguments.items + x[1], step->to);
    }
}

static bool add_call(batched_code *code, aj_allocator *allocator, aj_id id) {
    const aj_program *program = code->block.build->program;
    const aj_node *node = &program->nodes.items[id];
    batched_step step = {AJ_DO_CALL, .operands = {node->immediate, code->arguments.count}};
    for (size_t k = 0; k < node->count; k++)
        if (!aj_push(&code->arguments, aj_allocator_read(allocator, aj_operands(program, node)[k])))
            return false;
    step.to = aj_allocator_write(allocator, id);
    return aj_push(&code->steps, step);
}

static bool add_primitive(batched_code *code, aj_allocator *allocator, aj_id id) {
    const aj_program *program = code->block.build->program;
    const aj_node *node = &program->nodes.items[id];
    aj_pattern pattern = {node->op, .form = AJ_EMPTY_FORM};
    batched_step step = {0};
    for (size_t k = 0; k < node->count; k++) {
        aj_place place = aj_allocator_read(allocator, aj_operands(program, node)[k]);
        pattern.form = aj_form_append(pattern.form, aj_is_scalar(place));
        step.operands[k] = place & ~AJ_SCALAR;
    }
    step.instruction = aj_instruction_of(pattern);
    step.to = aj_allocator_write(allocator, id);
    return aj_push(&code->steps, step);
}

static bool add_nodes(batched_code *code, aj_allocator *allocator) {
    const aj_program *program = code->block.build->program;
    bool ok = true;
    for (aj_id i = 0, prefetches = 0; ok && i < program->nodes.count; i++) {
        aj_opcode op = program->nodes.items[i].op;
        ok = aj_is_leaf(op) || (op == AJ_OP_CALL ? add_call : add_primitive)(code, allocator, i);
        for (; ok && prefetches < allocator->cold.count; prefetches++)
            ok = aj_push(&code->steps, (batched_step){.instruction = AJ_DO_PREFETCH});
    }
    for (size_t s = 0, n = 0; s < code->steps.count; s++)
        if (code->steps.items[s].instruction == AJ_DO_PREFETCH)
            code->steps.items[s].to = aj_allocator_ahead(allocator, n++);
    return ok && !allocator->failed;
}

static bool add_steps(batched_code *code, const aj_build *build, aj_error *error) {
    const aj_program *program = build->program;
    aj_allocator allocator;
    bool ok = aj_allocator_init(&allocator, program, build->tape->draws.count) &&
              add_nodes(code, &allocator);
    for (size_t c = 0; ok && c < program->results.count; c++) {
        batched_step copy = {AJ_INSTRUCTION(STOP, _, _, R),
                             allocator.layout.draws + c,
                             {allocator.places[program->results.items[c]]}};
        ok = copy.to == copy.operands[0] || aj_push(&code->steps, copy);
    }
    code->layout = allocator.layout;
    aj_allocator_free(&allocator);
    return ok || aj_fail_memory(error);
}

static void release(aj_code *code) {
    if (code) {
        free(((batched_code *)code)->steps.items);
        free(((batched_code *)code)->arguments.items);
    }
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    batched_code *code = calloc(1, sizeof *code);
    if (!(code || aj_fail_memory(error)) || !aj_block_code_init(&code->block, build, error) ||
        !add_steps(code, build, error)) {
        release((aj_code *)code);
        return NULL;
    }
    aj_frame_plan(&code->block, &code->layout);
    code->block.run = run;
    return &code->block.code;
}

const aj_backend aj_backend_batched = {.name = "batched",
                                       .target = {.storage_penalty = 1.1, .fuses = true},
                                       .probe = aj_frame_probe,
                                       .emit = emit,
                                       .compile = compile,
                                       .release = release,
                                       .open = aj_block_open,
                                       .sum = aj_block_sum,
                                       .rows = aj_block_rows,
                                       .close = aj_block_close};
