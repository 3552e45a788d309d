/* Stands in for libFuzzer: runs a harness on each file named. */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int count, char **paths) {
    insist(count > 1);
    for (int i = 1; i < count; i++) {
        aj_text bytes = {0};
        puts(paths[i]);
        fflush(stdout);
        insist(aj_file_read(paths[i], 1 << 20, &bytes, NULL));
        LLVMFuzzerTestOneInput((const uint8_t *)bytes.data, bytes.length);
        aj_text_free(&bytes);
    }
    return 0;
}
