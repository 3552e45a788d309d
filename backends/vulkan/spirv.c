/* GLSL to SPIR-V, in this process. Optimising is left to the driver, which keeps to `precise`. */
#include "backends/vulkan/code.h"

#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <glslang/build_info.h>

const char aj_spirv_compiler[] = "glslang " AJ_SPELL(GLSLANG_VERSION_MAJOR) "." AJ_SPELL(
    GLSLANG_VERSION_MINOR) "." AJ_SPELL(GLSLANG_VERSION_PATCH);

static void start_glslang(void) { glslang_initialize_process(); }

static bool link_shader(glslang_shader_t *shader, int messages, aj_text *spirv, aj_error *error) {
    glslang_program_t *program = glslang_program_create();
    glslang_program_add_shader(program, shader);
    bool ok = glslang_program_link(program, messages);
    if (ok) {
        glslang_program_SPIRV_generate_with_options(
            program, GLSLANG_STAGE_COMPUTE, &(glslang_spv_options_t){.disable_optimizer = true});
        aj_text_bytes(spirv, glslang_program_SPIRV_get_ptr(program),
                      glslang_program_SPIRV_get_size(program) * sizeof(uint32_t));
    } else {
        aj_error_set(error, AJ_UNAVAILABLE, "glslang failed: %s",
                     glslang_program_get_info_log(program));
    }
    glslang_program_delete(program);
    return ok;
}

bool aj_spirv_compile(const char *source, aj_text *spirv, aj_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_glslang);
    glslang_input_t input = {.language = GLSLANG_SOURCE_GLSL,
                             .stage = GLSLANG_STAGE_COMPUTE,
                             .client = GLSLANG_CLIENT_VULKAN,
                             .client_version = GLSLANG_TARGET_VULKAN_1_2,
                             .target_language = GLSLANG_TARGET_SPV,
                             .target_language_version = GLSLANG_TARGET_SPV_1_5,
                             .code = source,
                             .default_version = 450,
                             .default_profile = GLSLANG_NO_PROFILE,
                             .messages = GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT,
                             .resource = glslang_default_resource()};
    glslang_shader_t *shader = glslang_shader_create(&input);
    if (!shader)
        return aj_fail_memory(error);
    bool parsed = glslang_shader_preprocess(shader, &input) && glslang_shader_parse(shader, &input);
    bool ok = parsed ? link_shader(shader, (int)input.messages, spirv, error)
                     : aj_fail(error, AJ_UNAVAILABLE, "glslang failed: %s",
                               glslang_shader_get_info_log(shader));
    glslang_shader_delete(shader);
    return ok;
}
