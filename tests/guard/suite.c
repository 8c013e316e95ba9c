#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guard/cases.h"

enum { NOBODY = 65534 };

void put_old_and_new(bool bare)
{
    put_marked_table("live.tcb", OLD_MARK, MAPPED_ROWS, &(tcb_writer_options){.bare = bare});
    put_marked_table("new.tcb", NEW_MARK, MAPPED_ROWS, &(tcb_writer_options){.bare = bare});
    test_copy_file("live.tcb", "same.tcb");
}

void shell(const char *command)
{
    /* NOLINTNEXTLINE(cert-env33-c): these are the commands that people use. */
    ck_assert_msg(system(command) == 0, "failed: %s", command);
}

/* Asks the system, so that a library that takes no leases cannot excuse itself. */
bool has_leases(void)
{
#ifdef __linux__
    enum { SET_LEASE = 1024 }; /* F_SETLEASE, without _GNU_SOURCE */
    test_put_file(".probe", "", 0);
    int fd = open(".probe", O_RDONLY);
    bool granted = fcntl(fd, SET_LEASE, F_RDLCK) == 0;
    require(close(fd) == 0 && unlink(".probe") == 0);
    return granted;
#else
    return false;
#endif
}

tcb_table *open_unleased(const char *path)
{
    bool is_root = geteuid() == 0;
    int writer = is_root ? -1 : open(path, O_WRONLY);
    require(is_root ? !chmod(".", 0755) && !chmod(path, 0644) && !seteuid(NOBODY) : writer >= 0);
    tcb_table *table;
    assert_ok(tcb_open(path, NULL, &table, &test_error));
    require(is_root ? !seteuid(0) : !close(writer));
    return table;
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("guard");
#ifndef TCB_NO_MMAP
    suite_add_tcase(suite, calls_case());
    suite_add_tcase(suite, midway_case());
    suite_add_tcase(suite, overwrites_case());
    suite_add_tcase(suite, peeks_case());
    suite_add_tcase(suite, process_case());
#endif
    suite_add_tcase(suite, system_case());
    return suite;
}
