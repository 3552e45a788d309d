/* The stand-in for libnvrtc: the host's C++ compiler, with a shim. */
#include "engine/tape/primitive.h"
#include "tests/gpu/mock/mock.h"

#include <sys/stat.h>
#include <unistd.h>

enum { COMPILATION_FAILED = 6, PATH_SIZE = sizeof MOCK_FOLDER + 64 };

/* Has the shim define each function that is a primitive. */
#define OVERLOAD(NAME, name, ...) "BOTH(" #name ", ONE, x) "
#define OVERLOADS "'-DPRIMITIVE_FUNCTIONS=" AJ_FUNCTIONS(OVERLOAD) "'"

/* Its files are in a folder of its own. */
struct _nvrtcProgram {
    char folder[PATH_SIZE], source[PATH_SIZE], log[PATH_SIZE], object[PATH_SIZE];
    bool is_virtual; /* its architecture */
};

unsigned nvrtcVersion(int *major, int *minor) { return *major = 13, *minor = 99, 0; }
unsigned nvrtcGetNumSupportedArchs(int *count) { return *count = 1, 0; }
unsigned nvrtcGetSupportedArchs(int *architectures) { return architectures[0] = 90, 0; }

unsigned nvrtcCreateProgram(aj_nvrtc_program *program, const char *source, const char *name,
                            int headers, const char *const *texts, const char *const *names) {
    MOCK_REQUIRE(name && !headers && !texts && !names);
    char folder[] = MOCK_FOLDER "/program-XXXXXX";
    aj_nvrtc_program made = *program = malloc(sizeof *made);
    MOCK_REQUIRE(made && mkdtemp(folder));
    snprintf(made->folder, PATH_SIZE, "%s", folder);
    snprintf(made->source, PATH_SIZE, "%s/kernel.cu", folder);
    snprintf(made->log, PATH_SIZE, "%s/log", folder);
    snprintf(made->object, PATH_SIZE, "%s/kernel.so", folder);
    FILE *file = fopen(made->source, "w");
    MOCK_REQUIRE(file && fputs(source, file) >= 0 && fclose(file) == 0);
    return 0;
}

unsigned nvrtcCompileProgram(aj_nvrtc_program program, int count, const char *const *options) {
    MOCK_REQUIRE(count > 0);
    program->is_virtual = strcmp(options[0], "-arch=compute_90") == 0;
    MOCK_REQUIRE(program->is_virtual || strcmp(options[0], "-arch=sm_90") == 0);
    char command[PATH_SIZE + sizeof MOCK_COMPILER + sizeof MOCK_SHIM + sizeof OVERLOADS + 128];
    snprintf(command, sizeof command,
             "cd '%s' && '%s' -Og -w -pipe -fPIC -shared -I. %s -x c++ '%s' -o kernel.so 2>log",
             program->folder, MOCK_COMPILER, OVERLOADS, MOCK_SHIM);
    return system(command) == 0 ? 0 : COMPILATION_FAILED;
}

static size_t size_of(const char *path) {
    struct stat status;
    MOCK_REQUIRE(stat(path, &status) == 0);
    return (size_t)status.st_size;
}

static size_t read_whole(const char *path, char *bytes) {
    FILE *file = fopen(path, "rb");
    MOCK_REQUIRE(file);
    size_t size = fread(bytes, 1, size_of(path), file);
    fclose(file);
    return size;
}

unsigned nvrtcGetProgramLogSize(aj_nvrtc_program program, size_t *size) {
    return *size = size_of(program->log) + 1, 0;
}

unsigned nvrtcGetProgramLog(aj_nvrtc_program program, char *log) {
    return log[read_whole(program->log, log)] = 0;
}

unsigned nvrtcGetPTXSize(aj_nvrtc_program program, size_t *size) {
    return *size = sizeof(mock_cubin) + size_of(program->object), 0;
}

unsigned nvrtcGetCUBINSize(aj_nvrtc_program program, size_t *size) {
    return *size = program->is_virtual ? 0 : sizeof(mock_cubin) + size_of(program->object), 0;
}

static unsigned copy_image(aj_nvrtc_program program, mock_cubin *made, bool is_ptx) {
    made->is_ptx = is_ptx;
    return made->size = read_whole(program->object, made->object), 0;
}

unsigned nvrtcGetPTX(aj_nvrtc_program program, char *ptx) {
    return copy_image(program, (mock_cubin *)ptx, true);
}

unsigned nvrtcGetCUBIN(aj_nvrtc_program program, char *cubin) {
    return copy_image(program, (mock_cubin *)cubin, false);
}

unsigned nvrtcDestroyProgram(aj_nvrtc_program *program) {
    unlink((*program)->source), unlink((*program)->log), unlink((*program)->object);
    rmdir((*program)->folder);
    free(*program);
    return *program = NULL, 0;
}
