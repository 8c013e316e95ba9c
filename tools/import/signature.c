#include "import/signature.h"

#include "cli/report.h"
#include "import/message.h"
#include "text/json.h"
#include "text/slice.h"

#define NOT_READ ", and import reads CSV, TSV, JSON and JSON Lines; "
#define IN_PYTHON(table) "convert it in Python with tcbmap.write(\"out.tcb\", " table ")"
#define SAVE_AS_CSV "save the sheet as CSV"
#define COMPRESSED(name) "is compressed" NOT_READ "use " name " -dc FILE | tcb import - OUT"

static const struct {
    const char *signature, *fault;
} formats[] = {
    {"TCB", "is a TCB file already; tcb convert rewrites those"},
    {"PAR1", "is a Parquet file" NOT_READ IN_PYTHON("pyarrow.parquet.read_table(\"in.parquet\")")},
    {"ARROW1", "is an Arrow file" NOT_READ IN_PYTHON("pyarrow.feather.read_table(\"in.arrow\")")},
    {"ORC", "is an ORC file" NOT_READ IN_PYTHON("pyarrow.orc.read_table(\"in.orc\")")},
    {"Obj\1", "is an Avro file" NOT_READ IN_PYTHON("polars.read_avro(\"in.avro\")")},
    {"SQLite format 3", "is an SQLite database" NOT_READ
                        "use sqlite3 -csv -header FILE 'SELECT * FROM NAME' | tcb import - OUT"},
    {"PK\3\4", "is an xlsx or ods workbook or a zip archive" NOT_READ SAVE_AS_CSV ", or unpack it"},
    {"\xD0\xCF\x11\xE0", "is an xls workbook" NOT_READ SAVE_AS_CSV},
    {"\x1F\x8B", COMPRESSED("gzip")},
    {"\3757zXZ", COMPRESSED("xz")},
    {"\x28\xB5\x2F\xFD", COMPRESSED("zstd")},
    {"BZh", COMPRESSED("bzip2")},
};

/* Some signatures are also words that a header may start with. */
static bool is_binary(tcb_string start)
{
    for (size_t i = 0; i < smaller(start.size, 256); i++)
        if ((uint8_t)start.data[i] < ' ' && !is_json_space(start.data[i]))
            return true;
    return false;
}

const char *foreign_format(tcb_string start)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (starts_with(start, formats[i].signature) && is_binary(start))
            return formats[i].fault;
    /* UTF-16 and UTF-32 can pass for UTF-8 with NULs in it. */
    if (memchr(start.data, 0, smaller(start.size, 2)) ||
        (start.size && (uint8_t)start.data[0] >= 0xFE))
        return "is not UTF-8; " ENCODING_ADVICE;
    return NULL;
}
