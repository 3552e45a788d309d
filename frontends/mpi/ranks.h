/* The ranks of an MPI job as a team that prints once and has one exit status. */
#ifndef AJ_MPI_RANKS_H
#define AJ_MPI_RANKS_H

#include <adjoin/parts.h>

/* Starts MPI. From then on, what any rank but the first prints is held back. */
void ranks_start(int *argc, char ***argv);
/* Returns the status of the first rank that failed, whose message is then shown, or 0. If this one
 * failed and the others do not end soon, it ends them all. */
int ranks_finish(int status);

const aj_team *ranks_team(void);
/* This rank's number among those on its machine. */
int ranks_local_number(void);

#endif
