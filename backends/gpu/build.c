/* From a program to a GPU's binary. */
#include "backends/cache.h"
#include "backends/gpu/worker.h"

static bool generate(aj_gpu_code *code, aj_text *source, aj_error *error) {
    code->target.fp32 = code->build->precision == AJ_FP32;
    if (!aj_roll(code->build->program, code->target.most_iterations, &code->rolled))
        return aj_fail_memory(error);
    return aj_emit_gpu(&code->rolled, code->build->tape, code->target, &code->traits, source,
                       error);
}

static bool emit(const aj_build *build, aj_gpu_target target, aj_text *source, aj_error *error) {
    aj_gpu_code code = {.build = build, .target = target};
    bool ok = generate(&code, source, error);
    aj_rolled_free(&code.rolled);
    return ok;
}

bool aj_gpu_emit_cuda_c(const aj_build *build, aj_text *source, aj_error *error) {
    return emit(build, (aj_gpu_target){.language = &aj_cuda_c}, source, error);
}

bool aj_gpu_emit_glsl(const aj_build *build, aj_text *source, aj_error *error) {
    return emit(build, (aj_gpu_target){.language = &aj_glsl, .keeps_specials = true}, source,
                error);
}

bool aj_gpu_build(aj_gpu_code *code, aj_gpu_compiler compile, aj_text *binary, aj_error *error) {
    aj_text key = {0};
    aj_text_printf(&key, "%s\n%s\n", code->code.device, code->code.compiler);
    size_t source = key.length;
    bool ok = generate(code, &key, error);
    if (ok && !aj_cache_load(&key, binary)) {
        ok = compile(code, key.data + source, binary, error) &&
             (!binary->failed || aj_fail_memory(error));
        if (ok)
            aj_cache_store(&key, binary);
    }
    aj_text_free(&key);
    return ok;
}

bool aj_gpu_refuse_loops(const aj_gpu_code *code, aj_error *error) {
    return aj_fail(error, AJ_UNAVAILABLE,
                   "one path takes more loop iterations than %s allows (lavapipe's limit is "
                   "65535); use another device or backend",
                   code->code.device);
}

bool aj_gpu_warm_up(const aj_gpu_code *code, aj_error *error) {
    const aj_build *build = code->build;
    aj_stream stream = {.count = build->tape->draws.count, .kinds = build->tape->draws.items};
    double *numbers = calloc(build->table_size + aj_sums_size(build), sizeof *numbers);
    if (!numbers)
        return aj_fail_memory(error);
    aj_gpu_worker *worker =
        aj_gpu_open(&code->code, &(aj_task){&stream, numbers, .scenarios = 1}, error);
    bool ok = worker && aj_gpu_reserve_launch(worker, 1, worker->piece_size, error) &&
              aj_gpu_sum(worker, &(aj_chunk){.count = 1}, 1, numbers + build->table_size, error);
    if (worker)
        worker->has_failed = !ok;
    aj_gpu_close(worker);
    free(numbers);
    return ok;
}
