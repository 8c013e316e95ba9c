/* Filling a template from a tree of variables. A template is text with these directives:
 *
 *     $(NAME)                            the variable's value, which is not expanded again
 *     $(if NAME) ... $(else) ... $(end)  whether the variable is set; $(else) is optional
 *     $(each LIST) ... $(end)            once for each node of the list
 *     $(comma)                           ", " in every node of a list but its first
 *
 * A variable or a list is looked for in the current node, and then in those above. A line that
 * holds only an if, else, each or end leaves nothing behind. */
#ifndef TOOLS_GEN_TEMPLATE_H
#define TOOLS_GEN_TEMPLATE_H

#include "cli/output.h"

typedef struct template_node template_node;

/* Appends a node to a list of `parent`. The root has neither. Names must outlive the nodes. */
template_node *node_add(template_node *parent, const char *list);

/* Frees a root and all below it. */
void node_free(template_node *root);

TCB_PRINTF(3, 4) void node_set(template_node *node, const char *name, const char *format, ...);
void node_set_if(template_node *node, const char *name, bool condition);

/* The text must not start with a directive. */
void expand_template(output *out, const char *text, const template_node *root);

#endif
