/* --ladder: reading one, and holding it against the tape. */
#ifndef AJ_CLI_LADDER_H
#define AJ_CLI_LADDER_H

#include <adjoin/risk.h>

typedef struct cli_ladder {
    aj_grid_axis axis;
    const char *from, *to; /* as they were typed */
    bool has_dates, has_tenors, has_months;
} cli_ladder;

/* Reads all of "NAME=FROM:TO" but the count, cutting up `text`. NAME may end in '*' or '+'. */
bool cli_ladder_parse(char *text, cli_ladder *ladder);
/* Refuses ends that do not suit the input or the move, and gives the tape any `level` warning. */
bool cli_ladder_review(const cli_ladder *ladder, aj_tape *tape, aj_error *error);

#endif
