/* Files for tests. Each function fails the test if it cannot do its job. */
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

#include "support/test.h"
#include "tcbmap/crypto.h"

/* A case whose tests each run in a new, empty working folder, which stays if the test fails. */
TCase *test_case_with_scratch(const char *name);

/* A file's bytes, for free(). */
typedef struct test_file {
    uint8_t *bytes;
    size_t size;
} test_file;

/* Closes the writer. */
test_file test_finish(tcb_writer *writer);

/* Writes a new file and renames it over `path`. */
void test_put_file(const char *path, const void *bytes, size_t size);

/* A file's bytes, valid until the next call. */
tcb_bytes test_file_bytes(const char *path);

void test_copy_file(const char *from, const char *to);

/* Replaces a file with a copy in which one byte is inverted. */
void test_damage_file(const char *path, size_t offset);

#endif
