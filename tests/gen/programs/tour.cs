// Prints the transcript of ../lib.sh.
using System;
using System.IO;
using System.Linq;
using Game;

static class Tour
{
    static string NameOf(HeroRow? hero) => hero?.Name ?? "-";

    static void ShowHero(HeroRow hero)
    {
        TownRow town = hero.Guild.TownRow;
        string gear = hero.Gear == null ? "-" : "[" + string.Concat(hero.GearRows.Value.Select(h => NameOf(h) + ",")) + "]";
        string tags = string.Concat(hero.Tags.Select(tag => tag.Length + ","));
        Console.WriteLine($"{hero.Id} {hero.Name} level={hero.Level?.ToString() ?? "-"} town={town.Name}/{town.People}" +
                          $" rival={NameOf(hero.RivalRow)} gear={gear} tags=[{tags}]");
    }

    static void ShowTypes(TypesTable table)
    {
        TypesRow row = table[0];
        var epoch = new DateTime(1970, 1, 1);
        Func<decimal, bool> finds = cost =>
            table.FindByFlagAndRatioAndGuidAndAtAndDayAndWaitAndCostAndHashAndBlob(
                true, 0.5f, new Guid("00112233-4455-6677-8899-aabbccddeeff"), row.At, row.Day,
                TimeSpan.FromSeconds(2), cost, ulong.MaxValue, new byte[] { 255, 0 }).HasValue;
        bool found = finds(-12.34m) && !finds(-12.341m) && !finds(decimal.MaxValue) && row.At.Kind == DateTimeKind.Utc;
        Console.WriteLine($"{(row.Flag ? 1 : 0)} {row.Kind} {row.Ratio} {row.Mass} {row.Guid.ToByteArray()[0]}" +
                          $" {(row.At - epoch).TotalSeconds} {(row.Day - epoch).Days} {row.Wait.Seconds}" +
                          $" {(long)(row.Cost * 100)} {row.Hash} {row.Blob.Length}:{row.Blob[0]} {(found ? "found" : "lost")}");
    }

    static long Frame(HeroTable heroes)
    {
        long sum = heroes.FindById(7).Value.Guild.TownRow.People + heroes.FindByGuildIdAndLevel(1, 3).Value.Id;
        foreach (HeroRow hero in heroes.FindAllByGuildId(1))
            foreach (int? owner in hero.Gear.Value)
                sum += owner ?? hero.Level ?? 0;
        return sum;
    }

    static bool NumbersAllocateNothing(HeroTable heroes)
    {
        Frame(heroes);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 1000; i++)
            Frame(heroes);
        return GC.GetAllocatedBytesForCurrentThread() == before;
    }

    static Data Open(string[] paths)
    {
        if (paths.Length == 1)
            return new Data(paths[0]);
        using (Source pack = Source.FromBytes(File.ReadAllBytes(paths[0])), patch = Source.FromFile(paths[1]), both = pack.With(patch))
            return new Data(both);
    }

    static int Main(string[] paths)
    {
        try
        {
            HeroRow kept;
            using (Data data = Open(paths))
            {
                HeroTable heroes = data.Hero;
                foreach (HeroRow hero in heroes)
                    ShowHero(hero);
                data.Warm();
                Console.WriteLine($"found {NameOf(heroes.FindById(9))} {heroes.FindByName("검")?.Id}" +
                                  $" {NameOf(heroes.FindByGuildIdAndLevel(1, 1))}, {(heroes.FindById(8) == null ? "not" : "and")} 8;" +
                                  $" guild 1: {string.Join(" ", heroes.FindAllByGuildId(1).Select(hero => hero.Name))}");
                ShowTypes(data.Types);
                if (!NumbersAllocateNothing(heroes))
                    return 2;
                kept = heroes[0];
            }
            Console.WriteLine(kept.Name);
            return 3;
        }
        catch (ObjectDisposedException)
        {
            return 0;
        }
        catch (TcbException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }
}
