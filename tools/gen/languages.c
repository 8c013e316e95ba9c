#include "gen/languages.h"

#include <inttypes.h>

#include "cli/output.h"
#include "format/types.h"

/* Made from templates/ by local.am. */
extern const char *const c_template[], *const c_runtime_template[];
extern const char *const cpp_template[], *const cpp_runtime_template[];
extern const char *const csharp_template[], *const csharp_runtime_template[];

static const char cpp_keywords[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval constexpr"
    " constinit continue decltype default delete do double dynamic_cast else enum explicit export"
    " extern false float for friend goto if inline int long mutable namespace new noexcept not"
    " not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires"
    " return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq"
    " alloca assert cdecl emit errno far foreach forever hyper i386 interface linux major makedev"
    " math_errhandling max min minor near offsetof pascal setjmp signals slots small std stderr"
    " stdin stdout tcbgen unix va_arg va_copy va_end va_start be16toh be32toh be64toh htobe16"
    " htobe32 htobe64 htole16 htole32 htole64 le16toh le32toh le64toh strdupa strndupa"
    " sched_priority st_atime st_ctime st_mtime ";

static const char csharp_keywords[] =
    " abstract as base bool break byte case catch char checked class const continue decimal default"
    " delegate do double else enum event explicit extern false finally fixed float for foreach goto"
    " if implicit in int interface internal is lock long namespace new null object operator out"
    " override params private protected public readonly ref return sbyte sealed short sizeof"
    " stackalloc static string struct switch this throw true try typeof uint ulong unchecked unsafe"
    " ushort using virtual void volatile while"
    " Equals Finalize GetHashCode GetType MemberwiseClone ReferenceEquals ToString ";

const language_spec language_specs[LANGUAGE_COUNT] = {
    /* Every name in C has the prefix, so only that can clash. */
    [LANGUAGE_C] = {.member_case = SNAKE_CASE,
                    .keywords = " tcb tcbgen ",
                    .row_members = "",
                    .data_members = "",
                    .row_suffix = "",
                    .optional = {"", ""},
                    .array = {"", ""},
                    .templates = {c_runtime_template, c_template}},
    [LANGUAGE_CPP] = {.member_case = SNAKE_CASE,
                      .keywords = cpp_keywords,
                      .row_members = " row_index ",
                      .data_members = " bind open warm ",
                      .name_separator = "::",
                      .row_suffix = "Row",
                      .optional = {"std::optional<", ">"},
                      .array = {"tcbgen::Array<", ">"},
                      .templates = {c_runtime_template, cpp_runtime_template, cpp_template}},
    [LANGUAGE_CSHARP] = {.member_case = PASCAL_CASE,
                         .keywords = csharp_keywords,
                         .row_members = " RowIndex ",
                         .data_members = " Data Dispose Warm ",
                         .name_separator = ".",
                         .row_suffix = "Row",
                         .optional = {"", "?"},
                         .array = {"Items<", ">"},
                         .templates = {csharp_runtime_template, csharp_template}},
};

/* C++ chooses functions by the type, so it has no kinds. */
static const value_spelling plain_values[TCB_UNKNOWN][LANGUAGE_COUNT] = {
    [TCB_ENUM] = {{"int32_t", "i32", 0}, {"std::int32_t", "", 0}, {"int", "Int", 0}},
    [TCB_BOOL] = {{"bool", "bool", 0}, {"bool", "", 0}, {"bool", "Bool", 0}},
    [TCB_INT] = {{"int32_t", "i32", 0}, {"std::int32_t", "", 0}, {"int", "Int", 0}},
    [TCB_BIGINT] = {{"int64_t", "i64", 0}, {"std::int64_t", "", 0}, {"long", "Long", 0}},
    [TCB_FLOAT] = {{"float", "f32", 0}, {"float", "", 0}, {"float", "Float", 0}},
    [TCB_DOUBLE] = {{"double", "f64", 0}, {"double", "", 0}, {"double", "Double", 0}},
    [TCB_STRING] = {{"tcb_string", "string", 0},
                    {"std::string_view", "", 0},
                    {"string", "Text", HAS_NULL}},
    [TCB_UUID] = {{"tcb_uuid", "uuid", 0}, {"tcbgen::Uuid", "", 0}, {"Guid", "Uuid", 0}},
};

static const value_spelling logical_values[][LANGUAGE_COUNT] = {
    [TCB_DATETIME] = {{"int64_t", "i64", 0}, {"tcbgen::DateTime", "", 0}, {"DateTime", "Time", 0}},
    [TCB_DATETIME_UTC] = {{"int64_t", "i64", 0},
                          {"tcbgen::DateTime", "", 0},
                          {"DateTime", "UtcTime", 0}},
    [TCB_TIMESPAN] = {{"int64_t", "i64", 0}, {"tcbgen::Ticks", "", 0}, {"TimeSpan", "Span", 0}},
    [TCB_DATE] = {{"int64_t", "i64", 0}, {"tcbgen::Date", "", 0}, {"DateTime", "Time", 0}},
    [TCB_DECIMAL] = {{"int64_t", "i64", 0},
                     {"tcbgen::Decimal", "", TYPE_HAS_SCALE},
                     {"decimal", "Decimal", HAS_SCALE}},
    [TCB_UINT64] = {{"uint64_t", "u64", 0}, {"std::uint64_t", "", 0}, {"ulong", "ULong", 0}},
    [TCB_BYTES] = {{"tcb_string", "bytes", 0},
                   {"std::string_view", "", 0},
                   {"byte[]", "Bytes", HAS_NULL}},
};
_Static_assert(TCB_COUNT_OF(logical_values) == TCB_LOGICAL_COUNT, "a logical type has no row");

value_spelling spell_value(language target, tcb_type type)
{
    /* C#'s decimal has at most 28 digits after the point. */
    bool scale_fits = target != LANGUAGE_CSHARP || type.scale <= 28;
    return type.logical != TCB_PLAIN && scale_fits ? logical_values[type.logical][target]
                                                   : plain_values[type.element][target];
}

static void put_utf16_escapes(output *literal, uint32_t code)
{
    if (code >= STRAY_BYTE)
        code = 0xFFFD;
    if (code > 0xFFFF) {
        put_formatted(literal, "\\u%04" PRIx32, 0xD800 + ((code - 0x10000) >> 10));
        code = 0xDC00 + (code & 0x3FF);
    }
    put_formatted(literal, "\\u%04" PRIx32, code);
}

char *spell_string(language target, const char *text)
{
    if (!text)
        return allocate_text("%s", target == LANGUAGE_CSHARP ? "null" : "NULL");
    output literal = {0};
    put_char(&literal, '"');
    for (tcb_string rest = string_of(text); rest.size;) {
        uint8_t byte = (uint8_t)*rest.data;
        /* Two question marks could start a trigraph. */
        bool is_plain = byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\' &&
                        !(byte == '?' && rest.data > text && rest.data[-1] == '?');
        if (!is_plain && target == LANGUAGE_CSHARP) {
            put_utf16_escapes(&literal, take_character(&rest));
            continue;
        }
        if (is_plain)
            put_char(&literal, (char)byte);
        else
            put_formatted(&literal, "\\%03o", (unsigned)byte);
        rest = (tcb_string){rest.data + 1, rest.size - 1};
    }
    put_bytes(&literal, "\"", sizeof "\"");
    return literal.data;
}
