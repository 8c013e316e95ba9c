#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "settings.h"
#include "system.h"

enum { MAX_RESULTS = 4096, WORST_SHOWN = 20 };

static result results[MAX_RESULTS];
static const char *headings[MAX_RESULTS]; /* of the section that starts at each result, or NULL */
static size_t result_count;

const char *digits(double value)
{
    return text("%.*f", value >= 99.95 ? 0 : value >= 9.995 ? 1 : value >= 0.0995 ? 2 : 3, value);
}

static const char *amount(double value, unit kind)
{
    static const char *const units[][4] = {{"ns", "us", "ms", "s"}, {"B", "kB", "MB", "GB"}};
    size_t step = 0;
    for (value *= kind == SECONDS ? 1e9 : 1; value >= 999.5 && step < 3; step++)
        value /= 1000;
    return text("%s %s", digits(value), units[kind][step]);
}

static const char *verdict(const result *line)
{
    if (line->target <= 0)
        return "";
    if (settings.untimed)
        return text("%gx", line->target);
    return text("%gx %s", line->target, ratio_of(line) >= line->target ? "met" : "MISSED");
}

static void print_line(FILE *out, const result *line, bool markdown)
{
    bool compared = line->peer_name != NULL;
    (void)fprintf(out,
                  markdown ? "| %s | %s | %s | %s | %s | %s | %s | %s |\n"
                           : "%-7s %-56s %9s  %-24s %9s %8s %6s  %s\n",
                  line->id, line->name, amount(line->ours, line->unit),
                  compared ? line->peer_name : "", compared ? amount(line->peer, line->unit) : "",
                  compared ? text("%sx", digits(ratio_of(line))) : "",
                  line->spread > 0 ? text("%.0f%%", 100 * line->spread) : "", verdict(line));
}

/* A case's name may hold a column's name, which is anyone's text. Replacing what JSON, Markdown,
 * SVG or a terminal would act on makes it safe in all four. */
static const char *plain(const char *name)
{
    char *copy = (char *)text("%s", name);
    for (char *at = copy; *at; at++)
        if (*at < ' ' || *at > '~' || strchr("\"\\<>&|`", *at))
            *at = '_';
    return copy;
}

static void print_json(const result *line)
{
    printf("{\"id\":\"%s\",\"case\":\"%s\",\"unit\":\"%s\",\"ours\":%.9g,", line->id, line->name,
           line->unit == SECONDS ? "seconds" : "bytes", line->ours);
    if (line->peer_name)
        printf("\"peer\":%.9g,\"peer_name\":\"%s\",\"ratio\":%.6g", line->peer, line->peer_name,
               ratio_of(line));
    else
        printf("\"peer\":null,\"peer_name\":null,\"ratio\":null");
    if (line->target > 0)
        printf(",\"target\":%g", line->target);
    printf(",\"spread\":%.3g}\n", line->spread);
}

void report_section(const char *title)
{
    headings[result_count] = title;
}

void report(result line)
{
    if (result_count + 1 == MAX_RESULTS)
        die("too many results");
    line.name = plain(line.name);
    if (settings.json) {
        print_json(&line);
    } else {
        if (headings[result_count])
            printf("\n%-64s %9s  %-24s %9s %8s %6s  %s\n", headings[result_count], "tcbmap", "peer",
                   "", "ratio", "spread", "target");
        print_line(stdout, &line, false);
    }
    if (fflush(stdout) != 0)
        die("cannot write the results");
    results[result_count++] = line;
}

static int compare_ratios(const void *left, const void *right)
{
    double a = ratio_of(left);
    double b = ratio_of(right);
    return (a > b) - (a < b);
}

void report_worst_first(const char *title, result *lines, size_t count)
{
    if (!count)
        return;
    qsort(lines, count, sizeof *lines, compare_ratios);
    size_t behind = 0;
    while (behind < count && ratio_of(&lines[behind]) < 1)
        behind++;
    size_t shown = settings.json || settings.match ? count : least(count, WORST_SHOWN);
    report_section(text("%s: %zu of %zu below 1x, median %sx", title, behind, count,
                        digits(ratio_of(&lines[count / 2]))));
    for (size_t i = 0; i < shown; i++)
        report(lines[i]);
}

void report_mean_and_worst(const char *work, result *lines, size_t count, double mean_target,
                           double worst_target)
{
    if (!count)
        return;
    qsort(lines, count, sizeof *lines, compare_ratios);
    bool compared = lines[0].peer_name != NULL;
    for (size_t i = 0; i < count && (settings.json || settings.match || !compared); i++)
        report(lines[i]);
    if (!compared)
        return;

    double log_ratio = 0;
    double log_peer = 0;
    double spread = 0;
    for (size_t i = 0; i < count; i++) {
        log_ratio += log(ratio_of(&lines[i]));
        log_peer += log(lines[i].peer);
        spread += lines[i].spread;
    }
    result mean = lines[0];
    mean.name = text("%s: mean of %zu", work, count);
    mean.peer = exp(log_peer / (double)count);
    mean.ours = mean.peer / exp(log_ratio / (double)count);
    mean.spread = spread / (double)count;
    mean.target = mean_target;
    report(mean);

    result worst = lines[0];
    worst.name = text("%s: worst, %s", work, worst.name);
    worst.target = worst_target;
    report(worst);
}

void report_note(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "note: %s\n", message);
}

static void write_markdown(FILE *out, const result *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (headings[i])
            (void)fprintf(
                out,
                "\n### %s\n\n| id | case | tcbmap | peer | its figure | ratio | spread | target |\n"
                "|---|---|--:|---|--:|--:|--:|---|\n",
                headings[i]);
        print_line(out, &lines[i], true);
    }
}

static void write_file(const char *path, void (*write)(FILE *, const result *, size_t))
{
    FILE *out = fopen(path, "w");
    if (!out)
        die("cannot create %s", path);
    write(out, results, result_count);
    if (ferror(out) || fclose(out) != 0)
        die("cannot write %s", path);
}

void report_finish(const char *folder)
{
    if (settings.untimed) {
        report_note("all sides agree; each ran once, so the figures above mean little");
        return;
    }
    write_file(text("%s/results.md", folder), write_markdown);
    write_file(text("%s/performance.svg", folder), draw_chart);
    report_note("%s kernels; results.md and performance.svg are in %s", tcb_kernel_name(), folder);
}
