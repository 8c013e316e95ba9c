/* R11: the private memory of a process that has read every cell of a table. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases/cases.h"
#include "cases/visit.h"
#include "tables.h"

enum { ALLOWANCE = 2 << 20 };

static double dirty_private_bytes(void)
{
    static const char label[] = "Private_Dirty:";
    char line[256];
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, label, strlen(label)) == 0 && fclose(file) == 0)
            return strtod(line + strlen(label), NULL) * 1024;
    }
    die("cannot read /proc/self/smaps_rollup");
}

static void read_every_cell(const tcb_table *table)
{
    visit_table(table);
    for (size_t i = 0; i < tcb_column_count(table); i++)
        for (size_t row = 0; row < tcb_row_count(table); row++)
            visit_cell(tcb_column_at(table, i), row);
}

/* In a child process every page that is written becomes private, so memory that an allocator had
 * kept from earlier work counts like fresh memory. */
static double memory_after_reading(const char *path)
{
    reload_files(path);
    double bytes = 0;
    int ends[2];
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        double before = dirty_private_bytes();
        read_every_cell(open_table(path));
        bytes = dirty_private_bytes() - before;
        _exit(write(ends[1], &bytes, sizeof bytes) != sizeof bytes);
    }
    if (child < 0 || close(ends[1]) != 0 || read(ends[0], &bytes, sizeof bytes) != sizeof bytes)
        die("cannot measure the memory for %s", path);
    close(ends[0]);
    waitpid(child, NULL, 0);
    return bytes;
}

void suite_memory(const char *id)
{
    result lines[MAX_SUITE_TABLES];
    size_t count = 0;
    for (const suite_table *next = suite_tables(); next->name; next++)
        if (wanted(next->name))
            lines[count++] =
                (result){id,        next->name,          BYTES, memory_after_reading(next->path),
                         ALLOWANCE, .peer_name = "2 MiB"};
    report_mean_and_worst("private memory", lines, count, 1, 1);
}
