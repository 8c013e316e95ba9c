/* Choosing a command and running it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/output.h"
#include "commands/commands.h"

static const command *find_command(const char *name)
{
    for (size_t i = 0; i < command_count; i++)
        if (strcmp(commands[i].name, name) == 0)
            return &commands[i];
    if (*name == '-')
        usage_error("a command must come before %.*s", (int)strcspn(name, "="), name);
    usage_error("unknown command \"%s\"", name);
}

static bool run_command(int argc, char **argv)
{
    const command *chosen = find_command(argv[0]);
    report_set_command(chosen->name);
    arguments args;
    parse_arguments(argc, argv, chosen->groups, &args);
    size_t count = args.operands.count;
    bool ok = true;
    if (option_given(&args, OPTION_HELP))
        print_command_help(chosen);
    else if (count < chosen->least_operands || count > chosen->most_operands)
        usage_error("%s takes %s, and got %zu operand%s", chosen->name, chosen->operands, count,
                    count == 1 ? "" : "s");
    else
        ok = chosen->run(&args);
    free_arguments(&args);
    return ok;
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

int main(int argc, char **argv)
{
    /* Whole lines, so that the messages of several processes do not mix. */
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    /* A closed pipe must not look like success unless a command says so, and a file size limit
     * should be an error that leaves no temporary file. */
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGXFSZ, SIG_IGN);
    if (argc < 2)
        usage_error("a command is needed, such as info, cat, get or import");

    bool ok = true;
    if (strcmp(argv[1], "--version") == 0)
        put_formatted(&standard_output, "tcb %s (%s kernels)\n", tcb_version(), tcb_kernel_name());
    else if (!asks_for_help(argv[1]))
        ok = run_command(argc - 1, argv + 1);
    else if (argc > 2)
        print_command_help(find_command(argv[2]));
    else
        print_overview();
    flush_output();
    return ok ? EXIT_SUCCESS : failure_status;
}
