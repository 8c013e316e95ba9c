/* What the files of the extension share. Functions follow CPython's rules: NULL or false means that
 * an exception is set, and an object that is returned is a new reference. */
#ifndef TCBMAP_NATIVE_H
#define TCBMAP_NATIVE_H

/* Free-threaded builds have no stable ABI. */
#include <pyconfig.h>
#ifndef Py_GIL_DISABLED
#define Py_LIMITED_API 0x030A0000
#endif
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <stdatomic.h>
#include <string.h>
#include <tcbmap.h>
#include <tcbmap/arrow.h>
#include <tcbmap/crypto.h>

/* From 3.12 on these add no reference, even in a wheel that older versions will load. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE

/* Where there is a GIL, it is the lock. */
#ifndef Py_GIL_DISABLED
#undef Py_BEGIN_CRITICAL_SECTION
#undef Py_END_CRITICAL_SECTION
#define Py_BEGIN_CRITICAL_SECTION(object) {
#define Py_END_CRITICAL_SECTION() }
#endif

#define STREAM_CAPSULE_NAME "arrow_array_stream"
#define SCHEMA_CAPSULE_NAME "arrow_schema"

/* For a method table, whose entries have one type whatever their calling convention. */
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))

/* An open table of one or more parts. Counted: each Table object has a reference, and so has each
 * call that is using one. */
typedef struct table_handle {
    _Atomic size_t references;
    tcb_dataset *dataset;
    const tcb_table *first; /* part 0, whose columns stand for those of all parts */
    size_t part_count;
    uint64_t row_count;
} table_handle;

typedef struct table_object {
    PyObject ob_base;
    table_handle *handle;      /* NULL once closed */
    _Atomic(PyObject *) names; /* a tuple, made on first use */
    tcb_arrow_times times;
    uint32_t threads;
} table_object;

/* The start of a Column or an Index, whose other members are valid only while the owner is open. */
typedef struct member_object {
    PyObject ob_base;
    table_object *owner;
} member_object;

extern PyType_Spec table_spec, column_spec, index_spec;
extern PyObject *table_type, *column_type, *index_type;

/* tcbmap._convert, which makes the objects that the stable ABI has no functions for. */
extern PyObject *convert_module;

/* module.c */
PyObject *raise_error(const tcb_error *error);
/* The same, and an OSError gets `path` as its filename. */
PyObject *raise_file_error(const tcb_error *error, const char *path);
PyObject *new_object(PyTypeObject *type);
void free_object(PyObject *self);
PyObject *new_member(PyObject *type, table_object *owner);
void dealloc_member(PyObject *self);

/* table.c. Any Python code may close the table, and another thread may while the GIL is released,
 * so each call holds a reference of its own. Releasing NULL does nothing. */
table_handle *hold_table(table_object *self);
void release_table(table_handle *handle);
bool is_closed(table_object *self);
typedef PyObject *table_action(table_object *self, table_handle *handle, PyObject *argument);
PyObject *while_held(table_action *action, PyObject *self, PyObject *argument);
table_action share_table;

const tcb_column *find_column(const tcb_table *table, PyObject *name);
bool find_columns(const tcb_table *table, PyObject *names, const tcb_column **columns);
const tcb_column *column_in_part(const table_handle *handle, size_t part, const tcb_column *column);
size_t column_number(const tcb_column *column);
/* Both count a negative row from the end. */
bool check_row(const table_handle *handle, int64_t given, uint64_t *row);
bool find_row(const table_handle *handle, PyObject *number, uint64_t *row);
/* The part that holds a row that exists. */
size_t locate_row(const table_handle *handle, uint64_t row, size_t *part_row);

/* values.c */
PyObject *make_value(const tcb_column *column, const tcb_type *type, const tcb_value *value,
                     tcb_arrow_times times);
/* `*remainder` is as in tcb_condition. The key may point into `given`. */
bool make_constant(const tcb_column *column, const tcb_type *type, PyObject *given, bool is_key,
                   tcb_key *key, int *remainder);

typedef struct parsed_where {
    const tcb_column **columns;
    tcb_condition *conditions;
    size_t count;
} parsed_where;

/* Takes a tuple of (name, tcb_operator, value), which must outlive `where`. The caller frees
 * `where` even after a failure. */
bool parse_where(const tcb_table *table, PyObject *conditions, parsed_where *where);
void free_where(parsed_where *where);

/* open.c */
typedef struct seal_keys {
    const tcb_crypto *crypto;
    const uint8_t *encryption_key, *mac_key; /* NULL, or in `bytes` */
    uint8_t bytes[2][TCB_KEY_SIZE];
} seal_keys;

bool parse_keys(PyObject *encryption_key, PyObject *mac_key, seal_keys *keys);
void wipe_keys(seal_keys *keys);
PyObject *open_table(PyTypeObject *type, PyObject *args, PyObject *kwargs);
PyObject *list_tables(PyObject *module, PyObject *args);

/* column.c */
table_action make_column;
PyObject *read_cell(const tcb_column *column, size_t row, tcb_arrow_times times);

/* numbers.c. None, or (numpy's type, fixed length, a bytearray or an address, what keeps that
 * address valid). */
PyObject *read_numbers(table_object *owner, table_handle *handle, const tcb_column *column);

/* index.c */
PyObject *table_index(PyObject *self, PyObject *names);

/* rows.c */
PyObject *table_pack_rows(PyObject *self, PyObject *numbers);
PyObject *table_pack_integers(PyObject *self, PyObject *integers);
PyObject *table_parts(PyObject *self, PyObject *conditions);

/* stream.c */
PyObject *table_stream(PyObject *self, PyObject *args);
PyObject *count_stream(PyObject *module, PyObject *capsule);
PyObject *make_bare_schema(PyObject *module, PyObject *stream_capsule);
PyObject *list_metadata(PyObject *module, PyObject *capsule);

/* write.c */
PyObject *pack_folder(PyObject *module, PyObject *args);
PyObject *write_table(PyObject *module, PyObject *args);

#endif
