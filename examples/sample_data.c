/* Writes two tables for server.c to read.
 *
 *     sample_data FOLDER [SWORD_PRICE]
 */
#include <stdio.h>
#include <stdlib.h>
#include <tcbmap.h>

#define TEXT(literal) ((tcb_string){literal, sizeof(literal) - 1})

typedef struct column {
    tcb_field field;
    const void *values;
    const uint8_t *presence;
} column;

static tcb_status write_table(const char *folder, const char *name, const column *columns,
                              size_t count, size_t rows, tcb_error *error)
{
    tcb_writer *writer;
    tcb_status status = tcb_writer_open(NULL, &writer, error);
    for (size_t i = 0; status == TCB_OK && i < count; i++) {
        status = tcb_writer_add_column(writer, &columns[i].field, error);
        if (status == TCB_OK)
            status = tcb_append(writer, i, tcb_element_ctype(columns[i].field.type.element),
                                columns[i].values, rows, columns[i].presence, error);
    }
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s.tcb", folder, name);
    if (status == TCB_OK)
        status = tcb_writer_finish(writer, path, error);
    tcb_writer_close(writer);
    return status;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: sample_data FOLDER [SWORD_PRICE]\n", stderr);
        return 2;
    }
    int32_t price = argc > 2 ? (int32_t)strtol(argv[2], NULL, 10) : 120;
    const tcb_type integer = {.element = TCB_INT};
    const tcb_type optional = {.element = TCB_INT, .nullable = true};
    const tcb_type string = {.element = TCB_STRING};
    const column items[] = {
        {{"id", 1, integer}, (int32_t[]){1042, 7, 300}, NULL},
        {{"name", 2, string}, (tcb_string[]){TEXT("Sword"), TEXT("Potion"), TEXT("Old key")}, NULL},
        {{"category", 3, integer}, (int32_t[]){1, 2, 2}, NULL},
        {{"price", 4, optional}, (int32_t[]){price, 15, 0}, (uint8_t[]){0x03}}};
    const column categories[] = {
        {{"id", 1, integer}, (int32_t[]){1, 2}, NULL},
        {{"name", 2, string}, (tcb_string[]){TEXT("Weapons"), TEXT("Supplies")}, NULL}};

    tcb_error error;
    if (write_table(argv[1], "Item", items, 4, 3, &error) ||
        write_table(argv[1], "Category", categories, 2, 2, &error)) {
        (void)fprintf(stderr, "sample_data: %s\n", error.message);
        return 1;
    }
    return 0;
}
