/* What the two fuzzers of tables demand of any bytes. */
#ifndef TESTS_FUZZ_TABLES_H
#define TESTS_FUZZ_TABLES_H

#include "fuzz/target.h"

/* Version 102 is accepted, and memory is limited so that no input is slow. */
tcb_options fuzz_options(void);

/* Every way to read an open table agrees with the others and with verifying. */
void demand_agreement(const tcb_table *table);

/* That, if the bytes open; every route agrees with the plain parser; and no route leaves its bounds
 * when bytes change under it. */
void demand_sound_reading(const uint8_t *data, size_t size, tcb_options options);

#endif
