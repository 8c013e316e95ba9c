/* What every Check program shares. Each defines test_suite(), and support/main.c runs it. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include <check.h>
#include <tcbmap.h>

#include "support/random.h"

Suite *test_suite(void);

/* For the calls inside the assertions below, which show its message on failure. */
extern _Thread_local tcb_error test_error;

/* Check records every passing assertion, which is too slow for loops over cells. */
#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition))                                                                          \
            ck_abort_msg("failed: %s", #condition);                                                \
    } while (0)

#define assert_status(call, expected)                                                              \
    do {                                                                                           \
        tcb_status actual_status = (call);                                                         \
        if (actual_status != (expected))                                                           \
            ck_abort_msg("%s gave \"%s\": %s", #call, tcb_status_text(actual_status),              \
                         actual_status < 0 ? test_error.message : "");                             \
    } while (0)

#define assert_ok(call) assert_status(call, TCB_OK)

/* The call fails with this status and a message that holds these words. */
#define assert_fails(call, expected, words)                                                        \
    do {                                                                                           \
        assert_status(call, expected);                                                             \
        ck_assert_msg(strstr(test_error.message, words), "message: %s", test_error.message);       \
    } while (0)

#endif
