// ../game.c in C++. CMakeLists.txt builds the pack and generates game_data.hpp.
#include <iostream>
#include <string>

#include "game_data.hpp"

int main(int argc, char **argv)
try {
    if (argc != 3) {
        std::cerr << "usage: game PACK ITEM_ID\n";
        return 2;
    }
    game::Data data(argv[1]);
    auto item = data.item().find_by_id(std::stoi(argv[2]));
    if (!item) {
        std::cerr << "game: no such item\n";
        return 1;
    }
    std::cout << item->name() << " (" << item->category().shop().name() << "): ";
    if (auto price = item->price())
        std::cout << *price << " gold\n";
    else
        std::cout << "not for sale\n";
} catch (const std::exception &error) {
    std::cerr << "game: " << error.what() << '\n';
    return 1;
}
