/* tcb keygen: a new key in a private file. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/secrets.h"
#include "commands/commands.h"

/* O_EXCL refuses a symbolic link as well, even one that leads nowhere. */
static bool create_private_file(const char *path, const char *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (fd < 0 && errno == EEXIST)
        return FAIL(path, "the file exists, and a key is never overwritten; choose another name");
    if (fd < 0)
        return FAIL(path, "cannot create: %s", strerror(errno));
    errno = ENOSPC; /* what a short write means */
    bool ok = (write(fd, bytes, size) == (ssize_t)size && fsync(fd) == 0) ||
              FAIL(path, "cannot write: %s", strerror(errno));
    (void)close(fd);
    if (!ok)
        (void)unlink(path);
    return ok;
}

bool run_keygen(const arguments *args)
{
    const char *path = args->operands.words[0];
    if (is_standard_stream(path))
        usage_error("a key is never printed; name a file for it");
    char line[TCB_KEY_TEXT_SIZE];
    bool ok = make_key_text(path, line);
    line[sizeof line - 1] = '\n';
    ok = ok && create_private_file(path, line, sizeof line);
    explicit_bzero(line, sizeof line);
    return ok;
}
