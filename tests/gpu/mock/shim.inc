// What CUDA-C has and C++ lacks, so that the host's compiler builds a generated kernel. No thread
// of such a kernel waits for another, so they can run one after the other.
#define __global__
#define __device__
#define __constant__ static const
#define __launch_bounds__(threads, blocks)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define isnan __builtin_isnan
#define BOTH(name, parameters, ...)                                                                \
    inline double name parameters(double) { return __builtin_##name(__VA_ARGS__); }                \
    inline float name parameters(float) { return __builtin_##name##f(__VA_ARGS__); }
#define ONE(type) (type x)
#define THREE(type) (type x, type y, type z)
namespace device {
PRIMITIVE_FUNCTIONS BOTH(sqrt, ONE, x) BOTH(fabs, ONE, x) BOTH(fma, THREE, x, y, z)
}
using namespace device;

template <class To, class From> To same_bits(From from) {
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

typedef unsigned long long long_word;
template <class T> T __ldg(const T *place) { return *place; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (long_word)a * b >> 32; }
inline unsigned __brev(unsigned x) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++)
        reversed |= (x >> bit & 1) << (31 - bit);
    return reversed;
}
inline float __fdividef(float a, float b) { return a / b; }
inline unsigned __float_as_uint(float x) { return same_bits<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return same_bits<float>(x); }
inline int __double2hiint(double x) { return same_bits<long_word>(x) >> 32; }
inline int __double2loint(double x) { return same_bits<long_word>(x); }
inline double __hiloint2double(int high, int low) {
    return same_bits<double>((long_word)high << 32 | (unsigned)low);
}

static thread_local struct { unsigned x; } blockIdx, threadIdx;

#include "kernel.cu"

// Runs the threads last to first, since nothing may depend on their order.
typedef void entry_point(launch_fields, const word *, const word *, const real *, real *, wide *);
extern "C" void launch_entry(void *entry, unsigned blocks, unsigned threads, void **p) {
    for (blockIdx.x = blocks; blockIdx.x--;)
        for (threadIdx.x = threads; threadIdx.x--;)
            ((entry_point *)entry)(*(launch_fields *)p[0], *(word **)p[1], *(word **)p[2],
                                   *(real **)p[3], *(real **)p[4], *(wide **)p[5]);
}
