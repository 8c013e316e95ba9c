#include "support/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/path.h"

static char scratch[4096];
static char home[4096];
static uint8_t *contents;

static void enter_scratch(void)
{
    const char *parent = getenv("TMPDIR");
    require(snprintf(scratch, sizeof scratch, "%s/tcb-test-XXXXXX", parent ? parent : "/tmp") > 0);
    require(getcwd(home, sizeof home) && mkdtemp(scratch) && chdir(scratch) == 0);
}

static tcb_status remove_entry(void *context, const char *name, tcb_error *error)
{
    if (!strcmp(name, ".") || !strcmp(name, "..") || remove(name) == 0)
        return TCB_OK;
    require(chdir(name) == 0);
    tcb_status status = tcb_os_list_folder(".", remove_entry, context, error);
    require(chdir("..") == 0 && remove(name) == 0);
    return status;
}

static void leave_scratch(void)
{
    require(chdir(home) == 0 && chdir(scratch) == 0);
    assert_ok(tcb_os_list_folder(".", remove_entry, NULL, &test_error));
    require(chdir(home) == 0 && remove(scratch) == 0);
}

TCase *test_case_with_scratch(const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, enter_scratch, leave_scratch);
    return tests;
}

test_file test_finish(tcb_writer *writer)
{
    const uint8_t *bytes;
    test_file file;
    assert_ok(tcb_writer_finish_memory(writer, &bytes, &file.size, &test_error));
    file.bytes = malloc(file.size);
    require(file.bytes);
    memcpy(file.bytes, bytes, file.size);
    tcb_writer_close(writer);
    return file;
}

void test_put_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(".incoming", "wb");
    require(file && fwrite(bytes, 1, size, file) == size);
    require(fclose(file) == 0 && rename(".incoming", path) == 0);
}

tcb_bytes test_file_bytes(const char *path)
{
    struct stat facts;
    require(stat(path, &facts) == 0);
    size_t size = (size_t)facts.st_size;
    free(contents);
    contents = malloc(size + 1);
    FILE *file = fopen(path, "rb");
    require(contents && file && fread(contents, 1, size, file) == size && fclose(file) == 0);
    return (tcb_bytes){contents, size};
}

void test_copy_file(const char *from, const char *to)
{
    tcb_bytes bytes = test_file_bytes(from);
    test_put_file(to, bytes.data, bytes.size);
}

void test_damage_file(const char *path, size_t offset)
{
    size_t size = test_file_bytes(path).size;
    require(offset < size);
    contents[offset] ^= 0xFF;
    test_put_file(path, contents, size);
}
