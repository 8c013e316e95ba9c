// Prints the transcript of ../lib.sh.
#include <iostream>

#include "data.hpp"

using std::cout;

static std::string_view name_of(std::optional<Game::HeroRow> hero)
{
    return hero ? hero->name() : "-";
}

static void show_hero(Game::HeroRow hero)
{
    Game::TownRow town = hero.guild().town_row();
    cout << hero.id() << ' ' << hero.name() << " level="
         << (hero.level() ? std::to_string(*hero.level()) : "-") << " town=" << town.name() << '/'
         << town.people() << " rival=" << name_of(hero.rival_row()) << " gear=";
    if (auto gear = hero.gear_rows()) {
        cout << '[';
        for (auto owner : *gear)
            cout << name_of(owner) << ',';
    }
    cout << (hero.gear() ? "]" : "-") << " tags=[";
    for (std::string_view tag : hero.tags())
        cout << tag.size() << ',';
    cout << "]\n";
}

static void show_types(Game::TypesTable table)
{
    using namespace std::chrono_literals;
    Game::TypesRow row = table[0];
    auto found = table.find_by_flag_and_ratio_and_guid_and_at_and_day_and_wait_and_cost_and_hash_and_blob(
        true, 0.5F, row.guid(), row.at(), row.day(), 2s, {-1234}, UINT64_MAX, row.blob());
    cout << row.flag() << ' ' << row.kind() << ' ' << row.ratio() << ' ' << row.mass() << ' '
         << +row.guid().bytes[0] << ' ' << row.at().time_since_epoch() / 1s << ' '
         << row.day().time_since_epoch() / 24h << ' ' << row.wait() / 1s << ' '
         << row.cost().to_double() * 100 << ' ' << row.hash() << ' ' << row.blob().size() << ':'
         << +static_cast<unsigned char>(row.blob()[0]) << (found == row ? " found\n" : " lost\n");
}

static bool refuses_past_the_end(Game::HeroRow hero)
try {
    (void)hero.tags()[hero.tags().size()];
    return false;
} catch (const Game::Error &error) {
    return error.status == TCB_ERR_RANGE;
}

int main(int argc, char **argv)
try {
    Game::Data opened(std::vector<const char *>(argv + 1, argv + argc));
    Game::HeroTable heroes = opened.hero();
    Game::Data data = std::move(opened);
    for (Game::HeroRow hero : heroes)
        show_hero(hero);
    data.warm();
    cout << "found " << name_of(heroes.find_by_id(9)) << ' ' << heroes.find_by_name("검")->id() << ' '
         << name_of(heroes.find_by_guild_id_and_level(1, 1)) << ", "
         << (heroes.find_by_id(8) ? "and" : "not") << " 8; guild 1:";
    for (Game::HeroRow hero : heroes.find_all_by_guild_id(1))
        cout << ' ' << hero.name();
    cout << '\n';
    show_types(data.types());
    return refuses_past_the_end(heroes[0]) ? 0 : 2;
} catch (const Game::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
