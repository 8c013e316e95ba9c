/* What encryption and a MAC add to the same work on an unsealed file. */
#include "cases.h"
#include "data/copies.h"
#include "harness/settings.h"
#include "visit.h"

typedef struct job {
    const char *path;
    tcb_options options;
    bool whole;
    size_t column;
} job;

static uint64_t open_and_read(const void *context, trial *attempt)
{
    (void)attempt;
    const job *work = context;
    tcb_table *table = NULL;
    must(tcb_open(work->path, &work->options, &table, &failure));
    uint32_t answer =
        work->whole ? visit_table(table)
                    : visit_cell(tcb_column_at(table, work->column), tcb_row_count(table) / 2);
    tcb_close(table);
    return answer;
}

static void race(const char *id, const char *name, tcb_options keys)
{
    job plain = {.path = single_file(&our_store)};
    tcb_table *table = open_table(plain.path);
    plain.column = column_for(table, NULLABLE_NUMBER);
    tcb_close(table);
    job sealed = {text("%s/sealed.tcb", settings.work), keys, false, plain.column};
    rewrite_table(plain.path, sealed.path,
                  &(tcb_writer_options){.crypto = keys.crypto,
                                        .encryption_key = keys.encryption_key,
                                        .mac_key = keys.mac_key});
    for (int whole = 0; whole <= 1; whole++) {
        plain.whole = sealed.whole = whole;
        contest match = {.id = id,
                         .name = text("%s, %s: open, %s", stem_of(source_table()), name,
                                      whole ? "visit every value" : "one cell")};
        enter(&match, (side){"tcbmap", open_and_read, &sealed, sealed.path, 0});
        enter(&match, (side){"unsealed", open_and_read, &plain, plain.path, 0});
        compete(&match);
    }
    remove_files(sealed.path);
}

/* OpenSSL is loaded only now, because the system's copy would displace the one that Arrow needs. */
void sealed_opens(const char *id)
{
    static const uint8_t cipher_key[TCB_KEY_SIZE] = {1};
    static const uint8_t mac_key[TCB_KEY_SIZE] = {2};
    void *symbol = module_symbol("crypto", "tcb_crypto_openssl");
    if (!symbol) {
        report_note("OpenSSL is missing, so sealed files are left out");
        return;
    }
    const tcb_crypto *(*openssl)(void);
    memcpy(&openssl, &symbol, sizeof openssl);
    race(id, "encrypted", (tcb_options){.crypto = openssl(), .encryption_key = cipher_key});
    race(id, "signed", (tcb_options){.crypto = openssl(), .mac_key = mac_key});
    race(id, "both",
         (tcb_options){.crypto = openssl(), .encryption_key = cipher_key, .mac_key = mac_key});
}
