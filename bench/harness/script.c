#include "script.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "settings.h"
#include "system.h"

static const char *interpreter(bool in_lance)
{
    return text(in_lance ? "%s/lance/bin/python" : "%s/bench/interpreter", settings.build);
}

bool have_python(const char *id)
{
    bool found = file_exists(interpreter(false));
    if (!found)
        report_note("Python or its peers are missing, so part %s is left out", id);
    return found;
}

bool have_lance(void)
{
    return file_exists(interpreter(true));
}

/* The server reads requests until this program ends and closes the socket. */
static FILE *start_server(const char *python)
{
    int ends[2];
    pid_t child = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (child == 0) {
        if (dup2(ends[1], STDIN_FILENO) >= 0 && dup2(ends[1], STDOUT_FILENO) >= 0)
            execl(python, python, "-B", BENCH_SOURCE "/bench/python/serve.py", (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    FILE *server = child > 0 && close(ends[1]) == 0 ? fdopen(ends[0], "r") : NULL;
    if (!server)
        die("cannot start %s", python);
    return server;
}

uint64_t run_script(const void *context, trial *attempt)
{
    static FILE *servers[2];
    const script *call = context;
    if (!servers[call->in_lance])
        servers[call->in_lance] = start_server(interpreter(call->in_lance));
    FILE *server = servers[call->in_lance];

    char line[80];
    dprintf(fileno(server), "%s\x1F%s%s%s\n", call->task, call->path, call->argument ? "\x1F" : "",
            call->argument ? call->argument : "");
    if (!fgets(line, sizeof line, server))
        die("%s gave no result", call->task);
    char *rest = NULL;
    double seconds = strtod(line, &rest);
    if (attempt)
        attempt->figure = seconds;
    return strtoull(rest, NULL, 10);
}

side script_side(const script *call)
{
    return (side){call->label, run_script, call, call->path, call->target};
}
