/* An allocator for a writer that has no tight memory limit. */
#ifndef TOOLS_CLI_POOL_H
#define TOOLS_CLI_POOL_H

#include <tcbmap.h>

/* A writer holds a table in many blocks that are too small for a huge page each, and faulting them
 * in a small page at a time takes a sixth of an import. This cuts them from huge pages, and keeps
 * released ones for later requests of their size until the program ends. */
extern const tcb_allocator pooled_allocator;

#endif
