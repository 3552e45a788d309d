/* The `level` warning, for a value that was read as a level but looks like a shift. */
#ifndef AJ_BASE_LEVEL_H
#define AJ_BASE_LEVEL_H

typedef struct aj_level_doubt {
    char cause[800]; /* empty if there is no doubt */
    char operation;  /* of the shift that was likely meant: '*' or '+' */
} aj_level_doubt;

/* `text` is how the level was written, as "+1%", and `base` is the value that it replaces. The
 * cause ends by showing the shift, as "write vol+=1%". */
aj_level_doubt aj_doubt_level(const char *name, const char *text, double level, double base);

#endif
