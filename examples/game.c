/* A game's start-up: open the data, find an item, and follow two references to where it is sold.
 *
 *     tcb import content game.pack
 *     tcb gen game.pack --lang c --name game >game_data.h
 *     game game.pack ITEM_ID
 */
#include <inttypes.h>

#include "game_data.h"

static void show_item(game_Item item)
{
    tcb_string name = game_Item_name(item);
    tcb_string shop = game_Shop_name(game_Category_shop(game_Item_category(item)));
    printf("%.*s (%.*s): ", (int)name.size, name.data, (int)shop.size, shop.data);
    int32_t price;
    if (game_Item_price(item, &price))
        printf("%" PRId32 " gold\n", price);
    else
        puts("not for sale");
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        (void)fputs("usage: game PACK ITEM_ID\n", stderr);
        return 2;
    }
    game_data data;
    tcb_error error;
    if (game_open(&data, argv[1], NULL, &error) != TCB_OK) {
        (void)fprintf(stderr, "game: %s\n", error.message);
        return 1;
    }
    game_Item item;
    bool found = game_find_Item_by_id(&data, (int32_t)strtol(argv[2], NULL, 10), &item);
    if (found)
        show_item(item);
    else
        (void)fputs("game: no such item\n", stderr);
    game_close(&data);
    return !found;
}
