/* The benchmark's driver. bench/run builds it and finds its peers. */
#include <getopt.h>
#include <malloc.h>
#include <stdlib.h>
#include <strings.h>

#include "cases/cases.h"
#include "data/tables.h"
#include "harness/report.h"
#include "harness/settings.h"

enum { EXIT_USAGE = 2, FRESH_BLOCK_SIZE = 128 * 1024 };

typedef struct part {
    const char *id;
    void (*run)(const char *id);
    const char *section;
} part;

static const char real[] = "The suite of real tables";
static const char bare[] = "Bare exporter files";
static const char peers[] = "Our files against other formats";

static const part parts[] = {
    {"R1", suite_cells, real},
    {"R2", suite_gathers, real},
    {"R3", suite_scans, real},
    {"R4", suite_sums, real},
    {"R5", suite_lookups, real},
    {"R6", suite_batched_lookups, real},
    {"R7", suite_frames, real},
    {"R8", suite_takes, real},
    {"R9", suite_imports, real},
    {"R10", suite_sizes, real},
    {"R11", suite_memory, real},
    {"F1", suite_selects, real},
    {"F2", suite_queries, real},
    {"B1", bare_cell, bare},
    {"B2", bare_sum, bare},
    {"B3", bare_scan, bare},
    {"B4", decode_streams, bare},
    {"B5", scan_presence, bare},
    {"B6", bare_game, bare},
    {"B7", bare_structs, bare},
    {"P1", peer_cell, peers},
    {"P2", peer_sum, peers},
    {"P5", peer_first_find, peers},
    {"P7", peer_game, peers},
    {"gather", peer_first_gather, "A gather straight after opening"},
    {"cold", peer_cold, "Cold page cache"},
    {"python", python_calls, "Python calls"},
    {"keys", key_lookups, "Key lookups"},
    {"structs", struct_fills, "Struct fills"},
    {"generated", generated_code, "Generated code"},
    {"sealed", sealed_opens, "Sealed files"},
    {"threads", thread_scaling, "Threads"},
    {"tool", tool_commands, "The tool"},
    {"matrix", wide_matrix, NULL},
};

bench_settings settings;

static void usage(FILE *out)
{
    (void)fputs("Usage: bench/run [OPTION]...\n"
                "Times tcbmap against its peers, and checks that all give the same answers.\n\n"
                "  --only ID[,ID]  run these parts; R, F, B and P stand for their series\n"
                "  --match TEXT    run the cases whose name holds TEXT\n"
                "  --data FILE     use this table in place of the suite and flights\n"
                "  --json          print one JSON object a line\n"
                "  --wide          run the matrix and the tool on 10 million rows\n"
                "  --check         prepare the files and check the answers, without timing\n"
                "  --quick         the same on small tables\n"
                "  --ours          repeat our side alone for two seconds a case, for a profiler\n"
                "  --help          print this\n\nParts:",
                out);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        (void)fprintf(out, " %s", parts[i].id);
    (void)fputc('\n', out);
}

static bool names_part(const char *word, const char *id)
{
    bool series = word[1] == '\0' && id[1] >= '0' && id[1] <= '9';
    return series ? strncasecmp(word, id, 1) == 0 : strcasecmp(word, id) == 0;
}

static void choose_parts(char *list, bool chosen[])
{
    for (const char *word = strtok(list, ","); word; word = strtok(NULL, ",")) {
        bool known = false;
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            if (names_part(word, parts[i].id))
                known = chosen[i] = true;
        if (!known) {
            (void)fprintf(stderr, "bench: there is no part '%s'; --help lists them\n", word);
            exit(EXIT_USAGE);
        }
    }
}

/* Returns whether --only was given. */
static bool read_options(int argc, char **argv, bool chosen[])
{
    static const struct option options[] = {
        {"only", required_argument, NULL, 'o'}, {"match", required_argument, NULL, 'm'},
        {"data", required_argument, NULL, 'd'}, {"json", no_argument, NULL, 'j'},
        {"wide", no_argument, NULL, 'w'},       {"check", no_argument, NULL, 'c'},
        {"quick", no_argument, NULL, 'q'},      {"ours", no_argument, NULL, 'u'},
        {"help", no_argument, NULL, 'h'},       {NULL, 0, NULL, 0}};
    bool only = false;
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        only = only || option == 'o';
        switch (option) {
        case 'o': choose_parts(optarg, chosen); break;
        case 'm': settings.match = optarg; break;
        case 'd': settings.data = optarg; break;
        case 'j': settings.json = true; break;
        case 'w': settings.wide = true; break;
        case 'c': settings.untimed = true; break;
        case 'q': settings.untimed = settings.quick = true; break;
        case 'u': settings.ours_only = true; break;
        case 'h': usage(stdout); exit(EXIT_SUCCESS);
        default: usage(stderr); exit(EXIT_USAGE);
        }
    }
    if (optind < argc) {
        usage(stderr);
        exit(EXIT_USAGE);
    }
    return only;
}

static const char *from_environment(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static void check_data(const char *path)
{
    tcb_table *table = NULL;
    if (tcb_open(path, NULL, &table, &failure) != TCB_OK || tcb_verify(table, &failure) != TCB_OK)
        die("%s: %s", path, failure.message);
    if (!tcb_row_count(table) || !tcb_column_count(table))
        die("%s: the table has no values to time", path);
    tcb_close(table);
}

int main(int argc, char **argv)
{
    bool chosen[COUNT_OF(parts)] = {false};
    bool only = read_options(argc, argv, chosen);
    settings.build = BENCH_BUILD;
    settings.shared = from_environment("TCB_SHARED", BENCH_SOURCE "/../shared");
    settings.work = from_environment("TCB_BENCH_WORK", BENCH_BUILD "/bench/work");
    make_folder(settings.work);
    if (settings.data)
        check_data(settings.data);

    /* Left alone, malloc learns to keep large blocks, and later calls get memory whose page faults
     * the first one paid for. Fixing its default threshold makes every call a first call. */
    mallopt(M_MMAP_THRESHOLD, FRESH_BLOCK_SIZE);

    const char *section = NULL;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (only && !chosen[i])
            continue;
        if (section != parts[i].section)
            report_section(section = parts[i].section);
        parts[i].run(parts[i].id);
    }
    report_finish(settings.work);
    return EXIT_SUCCESS;
}
