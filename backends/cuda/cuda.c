/* The rolled program as CUDA-C, through NVRTC and the driver API. */
#include "backends/cuda/code.h"

/* ---- The device ---- */

static bool get_attribute(const aj_cuda_device *d, unsigned attribute, int *value,
                          aj_error *error) {
    return AJ_CUDA(error, cuDeviceGetAttribute, value, attribute, d->handle);
}

static bool find_device(int ordinal, aj_cuda_device *d, aj_error *error) {
    int count, major, minor;
    if (!aj_cuda_load(error) || !AJ_CUDA(error, cuDeviceGetCount, &count))
        return false;
    if (ordinal < 0 || ordinal >= count)
        return aj_fail(error, AJ_UNAVAILABLE, "there is no CUDA device %d: this machine has %d",
                       ordinal, count);
    if (!AJ_CUDA(error, cuDeviceGet, &d->handle, ordinal) ||
        !AJ_CUDA(error, cuDeviceGetName, d->name, sizeof d->name, d->handle) ||
        !AJ_CUDA(error, cuDeviceTotalMem_v2, &d->memory, d->handle) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_INTEGRATED, &d->is_integrated, error) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &d->multiprocessors,
                       error) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major, error) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor, error))
        return false;
    d->architecture = 10 * major + minor;
    return true;
}

static bool find_nvrtc(aj_cuda_device *d, aj_error *error) {
    int version;
    return AJ_CUDA(error, cuDriverGetVersion, &version) &&
           (d->nvrtc = aj_nvrtc_load(version / 1000, d->architecture, error));
}

/* The floats to a clock are from the table of arithmetic throughput in NVIDIA's Programming Guide.
 */
static bool find_fp64_rate(const aj_cuda_device *d, double *rate, aj_error *error) {
    int kilohertz, ratio;
    if (!get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_CLOCK_RATE, &kilohertz, error) ||
        !get_attribute(d, AJ_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, &ratio,
                       error))
        return false;
    double floats =
        d->architecture >= 60 && d->architecture != 61 && d->architecture <= 80 ? 64 : 128;
    *rate = d->multiprocessors * floats / ratio * 1e3 * kilohertz;
    return true;
}

static void describe(const aj_cuda_device *d, aj_code *code) {
    aj_format(code->device, sizeof code->device, "%s (sm_%d)", d->name, d->architecture);
    aj_format(code->compiler, sizeof code->compiler, "NVRTC %d.%d", d->nvrtc->major,
              d->nvrtc->minor);
}

static aj_probe probe(int ordinal) {
    aj_cuda_device d;
    aj_code code;
    aj_error why;
    double fp64_rate = 0;
    bool has_gpu = find_device(ordinal, &d, &why);
    if (!has_gpu || !find_nvrtc(&d, &why) || !find_fp64_rate(&d, &fp64_rate, &why)) {
        aj_probe refusal = aj_probe_refusal(&why);
        refusal.has_gpu = has_gpu;
        return refusal;
    }
    aj_probe result = {
        .available = true, .has_gpu = true, .discrete = !d.is_integrated, .fp64_rate = fp64_rate};
    describe(&d, &code);
    aj_format(result.detail, sizeof result.detail, "%s, with %s", code.device, code.compiler);
    return result;
}

/* ---- The code ---- */

static bool make_image(const aj_gpu_code *code, const char *source, aj_text *image,
                       aj_error *error) {
    const aj_cuda_device *d = &((const aj_cuda_code *)code)->device;
    return aj_nvrtc_compile(d->nvrtc, source, d->architecture, image, error);
}

static bool find_entries(aj_cuda_code *code, aj_error *error) {
#define ENTRY_NAME(NAME, function) "adjoin_" #function,
    static const char *const names[] = {AJ_GPU_EACH_PASS(ENTRY_NAME) "adjoin_run_stored_paths"};
    for (size_t e = 0; e < AJ_GPU_ENTRIES; e++)
        if (!AJ_CUDA(error, cuModuleGetFunction, &code->entries[e], code->module, names[e]))
            return false;
    return true;
}

static bool find_wave(aj_cuda_code *code, aj_error *error) {
    aj_gpu_pass pass = aj_gpu_paths_pass(&code->gpu);
    int groups = 0;
    bool ok = AJ_CUDA(error, cuOccupancyMaxActiveBlocksPerMultiprocessor, &groups,
                      code->entries[pass], AJ_GPU_GROUP, 0);
    code->gpu.wave = aj_larger((size_t)groups * code->device.multiprocessors, 1) * AJ_GPU_GROUP;
    return ok;
}

static bool load(aj_cuda_code *code, const aj_text *image, aj_error *error) {
    return AJ_CUDA(error, cuDevicePrimaryCtxRetain, &code->context, code->device.handle) &&
           aj_cuda_enter(code->context, error) &&
           aj_cuda_leave(AJ_CUDA(error, cuModuleLoadData, &code->module, image->data) &&
                             find_entries(code, error) && find_wave(code, error),
                         error);
}

static void release(aj_code *base) {
    aj_cuda_code *code = (aj_cuda_code *)base;
    if (!code)
        return;
    if (code->module && aj_cuda_enter(code->context, NULL))
        aj_cuda_leave(AJ_CUDA(NULL, cuModuleUnload, code->module), NULL);
    if (code->context)
        AJ_CUDA(NULL, cuDevicePrimaryCtxRelease_v2, code->device.handle);
    aj_rolled_free(&code->gpu.rolled);
    free(code);
}

static aj_code *compile(const aj_build *build, aj_error *error) {
    aj_cuda_code *code = calloc(1, sizeof *code);
    aj_text image = {0};
    bool ok = (code || aj_fail_memory(error)) && find_device(build->device, &code->device, error) &&
              find_nvrtc(&code->device, error);
    if (ok) {
        code->gpu = (aj_gpu_code){.build = build,
                                  .queue = &aj_cuda_queue,
                                  .target = {.language = &aj_cuda_c},
                                  .memory = code->device.memory,
                                  .largest_buffer = code->device.memory};
        describe(&code->device, &code->gpu.code);
        ok = aj_gpu_build(&code->gpu, make_image, &image, error) && load(code, &image, error) &&
             aj_gpu_warm_up(&code->gpu, error);
    }
    aj_text_free(&image);
    if (!ok)
        release((aj_code *)code);
    return ok ? &code->gpu.code : NULL;
}

const aj_backend aj_backend_cuda = {.name = "cuda",
                                    .probe = probe,
                                    .emit = aj_gpu_emit_cuda_c,
                                    .compile = compile,
                                    .release = release,
                                    AJ_GPU_BACKEND};
