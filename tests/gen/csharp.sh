#!/bin/bash
# tcb gen --lang csharp
# shellcheck source=tests/gen/lib.sh
. "$TCB_SOURCE/tests/gen/lib.sh"
command -v mcs >/dev/null || skip "there is no Mono"
[[ -e $library/libtcbmap.so ]] || skip "there is no shared library"

compile() {
    if [[ -n ${2:-} ]]; then
        mcs -warnaserror -out:tour.exe "$@"
    else
        mcs -warnaserror -target:library "$1"
    fi
}

tour() { LC_ALL=C.UTF-8 LD_LIBRARY_PATH=$library mono tour.exe "$@"; }

test_reading csharp cs cs
test_names csharp cs

# A sealed pack, from within a larger file.
has_openssl && [[ -e $library/libtcbmap-crypto.so ]] || exit 0
printf '%064d' 0 >encryption.key
printf '01%.0s' {1..32} >mac.key
tcb import "$TCB_SOURCE/examples/content" sealed.pack --encrypt-with encryption.key --sign-with mac.key
tcb gen sealed.pack --key-file encryption.key --lang csharp --name Game >sealed.cs
cat - sealed.pack <<<'1234' >archive
cat >main.cs <<'EOF'
using System.Linq;
static class Program
{
    static int Main(string[] words)
    {
        var keys = new Game.Keys { Encryption = new byte[32], Mac = Enumerable.Repeat(byte.Parse(words[0]), 32).ToArray() };
        try
        {
            using (var source = Game.Source.FromDescriptor(0, 5, long.Parse(words[1]), keys))
            using (var data = new Game.Data(source))
                System.Console.WriteLine(data.Item.FindById(1042)?.Category.Shop.Name);
            return 0;
        }
        catch (Game.TcbException error)
        {
            System.Console.Error.WriteLine(error.Message);
            return 1;
        }
    }
}
EOF
compile sealed.cs main.cs
prints 'The Anvil' tour 1 "$(wc -c <sealed.pack)" <archive
fails 1 MAC tour 2 "$(wc -c <sealed.pack)" <archive
