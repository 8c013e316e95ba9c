/* The text of --help, made from the tables of commands and options. */
#include "cli/output.h"
#include "commands/commands.h"

enum { LINE_WIDTH = 79, HELP_INDENT = 26 };

static output *const out = &standard_output;

/* Goes on from column `indent`, and ends the last line. */
static void put_wrapped(const char *text, int indent)
{
    for (int column = indent; *text; text += strspn(text, " ")) {
        int size = (int)strcspn(text, " ");
        if (column > indent && column + 1 + size > LINE_WIDTH) {
            put_formatted(out, "\n%*s", indent, "");
            column = indent;
        }
        put_formatted(out, "%s%.*s", column > indent ? " " : "", size, text);
        column += (column > indent) + size;
        text += size;
    }
    put_char(out, '\n');
}

static void print_option(const option_spec *spec)
{
    const char *value = spec->value ? spec->value : "";
    put_formatted(out, "  --%s%s%s", spec->name, *value ? " " : "", value);
    int width = (int)(strlen("  --") + strlen(spec->name) + (*value != '\0') + strlen(value));
    bool fits = width + 2 <= HELP_INDENT;
    put_formatted(out, "%s%*s", fits ? "" : "\n", HELP_INDENT - (fits ? width : 0), "");
    put_wrapped(spec->help, HELP_INDENT);
}

/* An option that is also in one of the `later` groups is printed there, and not here. */
static void print_options(const char *title, unsigned groups, unsigned later)
{
    if (groups)
        put_formatted(out, "\n%s:\n", title);
    for (size_t id = 0; id < OPTION_COUNT; id++)
        if (option_specs[id].group & groups && !(option_specs[id].group & later))
            print_option(&option_specs[id]);
}

void print_command_help(const command *subject)
{
    put_formatted(out, "Usage: tcb %s [OPTION...] %s\n\n", subject->name, subject->operands);
    put_wrapped(subject->details, 0);
    unsigned reading = GROUP_SCHEMA | GROUP_READING;
    print_options("Options", (subject->groups | GROUP_HELP) & ~(reading | GROUP_WRITING), 0);
    print_options("Reading", subject->groups & reading, subject->groups & GROUP_WRITING);
    print_options("Writing", subject->groups & GROUP_WRITING, 0);
}

void print_overview(void)
{
    put_text(out, "Usage: tcb COMMAND [OPTION...] OPERAND...\n"
                  "       tcb --help | --version\n\n"
                  "Reads and writes tables in the TCB columnar format.\n\n"
                  "Commands:\n");
    for (size_t i = 0; i < command_count; i++)
        put_formatted(out, "  %-9s%s\n", commands[i].name, commands[i].summary);
    put_text(out, "\nExamples:\n"
                  "  tcb import items.csv items.tcb --index id\n"
                  "  tcb get items.tcb id=42\n"
                  "  tcb cat items.tcb --columns id,name --rows 0:10 --format csv\n\n");
    put_wrapped("'tcb COMMAND --help' lists a command's options. A file named - is standard input "
                "or output. The exit status is 0, 1 for bad data, I/O or no match, and 2 for wrong "
                "usage.",
                0);
}
