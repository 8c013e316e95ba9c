/* A bar for each ratio that has a target, on a logarithmic scale that starts from 1x. */
#include <math.h>

#include "report.h"

enum { WIDTH = 1000, LABELS = 520, DECADE = 84, LINE = 22, TOP = 58, BOTTOM = 30 };
enum { LOWEST_POWER = -1, HIGHEST_POWER = 4 };

static double position(double ratio)
{
    double power = fmin(fmax(log10(ratio), LOWEST_POWER), HIGHEST_POWER);
    return LABELS + (power - LOWEST_POWER) * DECADE;
}

static void draw_scale(FILE *out, size_t bottom)
{
    for (int power = LOWEST_POWER; power <= HIGHEST_POWER; power++) {
        double ratio = pow(10, power);
        (void)fprintf(out,
                      "<path d='M%.0f %dV%zu' stroke='%s'/>"
                      "<text x='%.0f' y='%zu' text-anchor='middle'>%gx</text>\n",
                      position(ratio), TOP, bottom, power ? "#ddd" : "#555", position(ratio),
                      bottom + 18, ratio);
    }
}

static void draw_bar(FILE *out, const result *line, size_t top)
{
    double ratio = ratio_of(line);
    double left = fmin(position(ratio), position(1));
    double right = fmax(position(ratio), position(1));
    (void)fprintf(out,
                  "<text x='12' y='%zu'><tspan font-weight='bold'>%s</tspan>"
                  "<tspan x='44'>%s</tspan><tspan dx='5' fill='#666'>vs %s</tspan></text>\n",
                  top + 15, line->id, line->name, line->peer_name);
    (void)fprintf(out, "<rect x='%.1f' y='%zu' width='%.1f' height='14' fill='%s'/>", left, top + 4,
                  right - left, ratio >= line->target ? "#2b7bba" : "#e08214");
    (void)fprintf(out, "<path d='M%.1f %zuv18' stroke='#000' stroke-width='2'/>",
                  position(line->target), top + 2);
    (void)fprintf(out, "<text x='%.1f' y='%zu'>%sx</text>\n",
                  fmax(right, position(line->target)) + 6, top + 15, digits(ratio));
}

void draw_chart(FILE *out, const result *lines, size_t count)
{
    size_t bottom = TOP;
    for (size_t i = 0; i < count; i++)
        bottom += lines[i].target > 0 ? LINE : 0;
    (void)fprintf(out,
                  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %zu' "
                  "font-family='sans-serif' font-size='12'>\n"
                  "<rect width='100%%' height='100%%' fill='#fff'/>\n"
                  "<text x='12' y='24' font-size='16' font-weight='bold'>"
                  "How many times faster, or smaller, tcbmap is than its peer</text>\n"
                  "<text x='12' y='43' fill='#666'>A black mark is the target. "
                  "Blue bars meet it and orange bars miss it.</text>\n",
                  WIDTH, bottom + BOTTOM);
    draw_scale(out, bottom);
    for (size_t i = 0, top = TOP; i < count; i++) {
        if (lines[i].target > 0) {
            draw_bar(out, &lines[i], top);
            top += LINE;
        }
    }
    (void)fputs("</svg>\n", out);
}
