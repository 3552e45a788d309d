/* The version, errors and limits. */
#ifndef ADJOIN_BASE_H
#define ADJOIN_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define AJ_API extern "C" __attribute__((visibility("default")))
#else
#define AJ_API __attribute__((visibility("default")))
#endif

#define AJ_VERSION "0.1.0"

/* The version of the library in use, which may be newer than these headers. */
AJ_API const char *aj_version(void);

typedef enum aj_status {
    AJ_OK,
    AJ_NOT_FINITE,  /* an output is NaN or infinite on some path */
    AJ_INVALID,     /* bad usage or input, or input past a limit */
    AJ_UNAVAILABLE, /* the backend is missing, refuses the tape, or failed */
    AJ_NO_MEMORY,
    AJ_CANCELLED /* the progress callback asked to stop */
} aj_status;

/* Owned by the caller, and written only when a call fails. */
typedef struct aj_error {
    aj_status status;
    char message[2044];
} aj_error;

/* Frees text that the library returned as `char *`. */
AJ_API void aj_string_free(char *text);

/* What a search by name returns when there is no such name. */
#define AJ_NOT_FOUND SIZE_MAX

#define AJ_MAX_NODES 32000000
#define AJ_MAX_INPUTS 1000000
#define AJ_MAX_OUTPUTS 1000000
#define AJ_MAX_PATHS 1000000000000000
#define AJ_MAX_THREADS 1024

#endif
