#include "codec/encoder/budget.h"

/* The price of a byte, in parts of a unit of cost. It falls in steps, so that the bytes go to the
 * best trades first without those being sorted. It stops where a byte is no longer worth its
 * share of the cache. */
enum { PRICE_UNIT = 16, HIGHEST_PRICE = 1024 * PRICE_UNIT, LOWEST_PRICE = PRICE_UNIT };

static int64_t bytes_in_file(const tcb_choice *choice)
{
    return (int64_t)(choice->size + choice->seek_size);
}

static int64_t worth_at(const tcb_choice *choice, int64_t price)
{
    return (int64_t)choice->cost * PRICE_UNIT + bytes_in_file(choice) * price;
}

/* Makes the best choice at this price that `spare` and the block's limit allow. Returns the bytes
 * that it adds. */
static int64_t trade_up(const tcb_block_plan *plan, tcb_menu *menu, int64_t price, int64_t spare)
{
    const tcb_choice *before = &menu->choices[menu->chosen];
    uint64_t other_parts = tcb_block_plan_size(plan) - before->size;
    for (size_t i = 0; i < menu->count; i++) {
        const tcb_choice *choice = &menu->choices[i];
        if (other_parts + choice->size <= TCB_MAX_ROWS &&
            bytes_in_file(choice) - bytes_in_file(before) <= spare &&
            worth_at(choice, price) < worth_at(&menu->choices[menu->chosen], price))
            menu->chosen = i;
    }
    return bytes_in_file(&menu->choices[menu->chosen]) - bytes_in_file(before);
}

int64_t tcb_spend_budget(tcb_block_plan *plans, size_t count, int64_t spare)
{
    for (size_t i = 0; i < count; i++)
        for (tcb_menu *menu = plans[i].menus; menu < plans[i].menus + TCB_BLOCK_MENUS; menu++)
            menu->chosen = tcb_menu_smallest(menu);
    int64_t spent = 0;
    for (int64_t price = HIGHEST_PRICE; spare > 0 && price >= LOWEST_PRICE; price -= price / 4)
        for (size_t i = 0; i < count; i++)
            for (tcb_menu *menu = plans[i].menus; menu < plans[i].menus + TCB_BLOCK_MENUS; menu++)
                spent += menu->count ? trade_up(&plans[i], menu, price, spare - spent) : 0;
    return spent;
}
