/* The table that the API tests write, whose every cell follows from its row and an edition. */
#ifndef TESTS_PORTS_SAMPLE_H
#define TESTS_PORTS_SAMPLE_H

#include <tcbmap.h>
/* The amalgamation's header lacks this one. */
#include <tcbmap/writer.h>

#include "ports/system.h"

extern _Thread_local tcb_error api_error;

#define expect_status(call, expected) check_status(call, expected, __FILE__, __LINE__)
#define expect_ok(call) expect_status(call, TCB_OK)
void check_status(tcb_status status, tcb_status expected, const char *file, int line);

#ifdef TCB_NO_MMAP
#define BUILD_MAPS false
#else
#define BUILD_MAPS true
#endif

/* Enough for a file that is mapped by default. */
enum { SAMPLE_ROWS = 5003 };

/* A unique key, in no order. */
int32_t sample_id(size_t row);

tcb_writer *sample_writer(const tcb_writer_options *options, int32_t edition);
void write_sample(const char *path, int32_t edition);

/* Valid for the life of the program; of edition 1. */
tcb_string sample_bytes(void);

/* Compares every cell. */
void check_sample(const tcb_table *table, int32_t edition);
void check_and_close(tcb_table *table, int32_t edition);
void check_sample_file(const char *path, int32_t edition);

#endif
