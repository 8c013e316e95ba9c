# shellcheck shell=bash
# A folder becomes a pack, and generated C, C++ and C# read it, on libraries that CMake built.
need_main_build
need_packages cmake g++ xz-utils
mono=${TCB_MONO:-$work/mono}
[[ -e $mono/bin/mcs ]] || make_conda_prefix "$mono" mono
make_in build tcb

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PATH=$source_dir/build:$PATH:$mono/bin CFLAGS='-Wall -Wextra -Werror'

# cmake_build SOURCE BUILD [ARGUMENT...]
cmake_build() {
    cmake -S "$1" -B "$2" -DCMAKE_BUILD_TYPE=Debug "${@:3}" >/dev/null
    cmake --build "$2" -j "$cores" >/dev/null
}

looks_up() {
    [[ $("$@" game/game.pack 1042) == 'Sword (The Anvil): 120 gold' ]]
    echo "ok $*"
}

cmake_build "$source_dir" library -DBUILD_SHARED_LIBS=ON -DCMAKE_INSTALL_LIBDIR=lib
cmake --install library --prefix prefix >/dev/null
export LD_LIBRARY_PATH=$PWD/prefix/lib

cp -r "$source_dir/examples" .
tables=${TCB_SHARED:-$source_dir/../shared}/data/game-csv.tar.xz
[[ ! -e $tables ]] || tar -xf "$tables" -C examples/content --transform 's|.*/||' --wildcards '*.csv'

# This project's own build makes the pack and the C++.
cmake_build examples/cpp game -DCMAKE_PREFIX_PATH="$PWD/prefix"
looks_up game/game
[[ $(tcb gen game/game.pack --lang cpp | grep -c '^class .*Row;') == \
    $(find examples/content -name '*.csv' | wc -l) ]]

tcb gen game/game.pack --lang c --name game >game_data.h
gcc -std=c11 -Wall -Wextra -pedantic-errors -Werror -I. -Iprefix/include examples/game.c \
    -Lprefix/lib -ltcbmap -o game-c
looks_up ./game-c

tcb gen game/game.pack --lang csharp --name Game >GameData.cs
mcs -warnaserror GameData.cs examples/game.cs -out:game.exe
looks_up mono game.exe
# Roslyn, which Unity uses, with the version of C# that all its releases since 2019 take.
csc -nologo -langversion:7.3 -warnaserror GameData.cs examples/game.cs -out:game-roslyn.exe
looks_up mono game-roslyn.exe
TCB=$source_dir/build/tcb TCB_SOURCE=$source_dir TCB_LIBRARY=$LD_LIBRARY_PATH \
    bash "$source_dir/tests/gen/csharp.sh"

# The static library, as a part of the user's project. Both ways share one set of objects.
cp examples/cpp/game.cpp game
for way in FETCH SOURCE; do
    cmake_build "$source_dir/tests/package/consumer" consumer -UTCBMAP_FETCH \
        -DTCBMAP_$way="$source_dir" -DMAIN="$PWD/game/game.cpp"
    looks_up consumer/consumer
done
