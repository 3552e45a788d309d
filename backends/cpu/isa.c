#include "backends/cpu/isa.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

extern const aj_isa aj_isa_avx512, aj_isa_avx2, aj_isa_baseline;

const aj_isa *aj_isa_at(size_t index) {
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw");
    static const aj_isa *const sets[] = {&aj_isa_avx512, &aj_isa_avx2, &aj_isa_baseline};
    size_t lacking = !avx512 + !avx2;
    return index < AJ_COUNT(sets) - lacking ? sets[lacking + index] : NULL;
#else
    return index == 0 ? &aj_isa_baseline : NULL;
#endif
}

const aj_isa *aj_isa_choose(aj_error *error) {
    const char *wanted = getenv("ADJOIN_ISA");
    char offered[64] = "";
    const aj_isa *isa;
    for (size_t i = 0; (isa = aj_isa_at(i)); i++) {
        if (!wanted || !*wanted || !strcmp(wanted, isa->name))
            return isa;
        size_t used = strlen(offered);
        aj_format(offered + used, sizeof offered - used, "%s%s", i ? ", " : "", isa->name);
    }
    aj_error_set(error, AJ_UNAVAILABLE, "ADJOIN_ISA asks for '%s', but this CPU has only %s",
                 wanted, offered);
    return NULL;
}

void aj_draw_block(const aj_stream *stream, uint32_t scramble, uint64_t first, size_t width,
                   double *draws) {
    aj_isa_at(0)->draw(stream, scramble, first, width, draws);
}

static const char *cpu_name(char brand[49]) {
#ifdef __x86_64__
    unsigned words[12] = {0};
    for (size_t i = 0; i < 12; i += 4)
        __get_cpuid(0x80000002 + i / 4, &words[i], &words[i + 1], &words[i + 2], &words[i + 3]);
    memcpy(brand, words, sizeof words);
#endif
    for (size_t end = strlen(brand); end && brand[end - 1] == ' ';)
        brand[--end] = '\0';
    return *brand ? brand + strspn(brand, " ") : "CPU";
}

void aj_isa_describe(const aj_isa *isa, char *text, size_t size) {
    char brand[49] = "";
    aj_format(text, size, "%s (%s)", cpu_name(brand), isa->name);
}
