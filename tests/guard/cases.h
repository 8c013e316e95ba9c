/* Tables whose files change under them, and the process around them. */
#ifndef TESTS_GUARD_CASES_H
#define TESTS_GUARD_CASES_H

#include "catalog/fixture.h"

enum { OLD_MARK = 100000, NEW_MARK = 200000 };

/* Writes "live.tcb" and its copy "same.tcb" with the old mark, and "new.tcb", as long, with the new
 * one. */
void put_old_and_new(bool bare);

/* Runs a shell command, which must succeed. */
void shell(const char *command);

/* Whether tables in the working folder get leases. Without any, they are always watched. */
bool has_leases(void);

/* Opens a table so that it gets no lease: as another user, or without root's rights to become one,
 * while the file is open for writing. */
tcb_table *open_unleased(const char *path);

TCase *calls_case(void);
TCase *midway_case(void);
TCase *overwrites_case(void);
TCase *peeks_case(void);
TCase *process_case(void);
TCase *system_case(void);

#endif
