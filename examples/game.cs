// game.c in C#, on the code of `tcb gen game.pack --lang csharp --name Game`.
using System;

static class Program
{
    static int Main(string[] args)
    {
        if (args.Length != 2)
        {
            Console.Error.WriteLine("usage: game PACK ITEM_ID");
            return 2;
        }
        using (var data = new Game.Data(args[0]))
        {
            if (!(data.Item.FindById(int.Parse(args[1])) is Game.ItemRow item))
            {
                Console.Error.WriteLine("game: no such item");
                return 1;
            }
            string price = item.Price.HasValue ? $"{item.Price} gold" : "not for sale";
            Console.WriteLine($"{item.Name} ({item.Category.Shop.Name}): {price}");
            return 0;
        }
    }
}
