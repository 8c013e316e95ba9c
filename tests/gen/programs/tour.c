/* Prints the transcript of ../lib.sh. */
#include <inttypes.h>

#define TCBGEN_ON_ERROR(error) ((void)fprintf(stderr, "%s\n", (error)->message), _Exit(1))
#include "data.h"

static void put(const char *before, tcb_string text)
{
    printf("%s%.*s", before, (int)text.size, text.data);
}

static tcb_string name_if(bool present, const Game_Hero *hero)
{
    return present ? Game_Hero_name(*hero) : (tcb_string){"-", 1};
}

static void show_hero(Game_Hero hero)
{
    printf("%d", (int)Game_Hero_id(hero));
    put(" ", Game_Hero_name(hero));
    int32_t level;
    if (Game_Hero_level(hero, &level))
        printf(" level=%d", (int)level);
    else
        printf(" level=-");
    Game_Town town = Game_Guild_town_row(Game_Hero_guild(hero));
    put(" town=", Game_Town_name(town));
    printf("/%" PRId64, Game_Town_people(town));
    Game_Hero other;
    put(" rival=", name_if(Game_Hero_rival_row(hero, &other), &other));
    size_t count;
    bool has_gear = Game_Hero_gear_count(hero, &count);
    printf(" gear=%s", has_gear ? "[" : "-");
    for (size_t i = 0; i < count; i++) {
        put("", name_if(Game_Hero_gear_rows(hero, i, &other), &other));
        printf(",");
    }
    printf("%s tags=[", has_gear ? "]" : "");
    for (size_t i = 0; i < Game_Hero_tags_count(hero); i++)
        printf("%zu,", Game_Hero_tags(hero, i).size);
    puts("]");
}

static void show_lookups(const Game_data *data)
{
    Game_Hero hero;
    put("found ", name_if(Game_find_Hero_by_id(data, 9, &hero), &hero));
    printf(" %d", Game_find_Hero_by_name(data, "검", &hero) ? (int)Game_Hero_id(hero) : 0);
    put(" ", name_if(Game_find_Hero_by_guild_id_and_level(data, 1, 1, &hero), &hero));
    printf(", %s 8; guild 1:", Game_find_Hero_by_id(data, 8, &hero) ? "and" : "not");
    tcb_matches members = Game_find_all_Hero_by_guild_id(data, 1);
    for (size_t i = 0; i < members.count; i++)
        put(" ", Game_Hero_name(Game_match_Hero(data, &members, i)));
    puts("");
}

static void show_types(const Game_data *data)
{
    Game_Types row = Game_row_Types(data, 0);
    int64_t at = Game_Types_at(row);
    int64_t day = Game_Types_day(row);
    tcb_string blob = Game_Types_blob(row);
    printf("%d %d %g %g %d", Game_Types_flag(row), (int)Game_Types_kind(row),
           (double)Game_Types_ratio(row), Game_Types_mass(row), Game_Types_guid(row).bytes[0]);
    printf(" %" PRId64 " %" PRId64 " %" PRId64, (at - TCB_UNIX_EPOCH_TICKS) / TCB_TICKS_PER_SECOND,
           (day - TCB_UNIX_EPOCH_TICKS) / TCB_TICKS_PER_DAY,
           Game_Types_wait(row) / TCB_TICKS_PER_SECOND);
    printf(" %" PRId64 " %" PRIu64 " %zu:%d", Game_Types_cost(row), Game_Types_hash(row), blob.size,
           (uint8_t)blob.data[0]);
    bool found =
        Game_find_Types_by_flag_and_ratio_and_guid_and_at_and_day_and_wait_and_cost_and_hash_and_blob(
            data, true, 0.5F, Game_Types_guid(row), at, day, Game_Types_wait(row), -1234,
            UINT64_MAX, blob, &row);
    puts(found ? " found" : " lost");
}

static uint64_t allocated_bytes(const Game_data *data)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < Game_tables; i++)
        sum += tcb_table_describe(data->tables[i]).allocated_bytes;
    return sum;
}

int main(int argc, char **argv)
{
    Game_data data;
    tcb_error error;
    if (Game_open_patched(&data, (const char *const *)argv + 1, (size_t)argc - 1, NULL, &error) ||
        Game_warm(&data, &error))
        TCBGEN_ON_ERROR(&error);
    uint64_t once_warm = allocated_bytes(&data);
    for (size_t i = 0; i < Game_count_Hero(&data); i++)
        show_hero(Game_row_Hero(&data, i));
    show_lookups(&data);
    show_types(&data);
    bool allocated = allocated_bytes(&data) != once_warm;
    Game_close(&data);
    return allocated ? 2 : 0;
}
