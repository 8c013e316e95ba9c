/* Writes on Windows always block, so there is nothing to wait for. */
#ifndef TOOLS_WINDOWS_POLL_H
#define TOOLS_WINDOWS_POLL_H

enum { POLLOUT = 4 };

struct pollfd {
    int fd;
    short events;
    short revents;
};

static inline int poll(struct pollfd *fds, unsigned count, int timeout)
{
    (void)fds;
    (void)timeout;
    return (int)count;
}

#endif
