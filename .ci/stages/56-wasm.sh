# shellcheck shell=bash
# The amalgamation as WebAssembly: the game example runs under node.
# shellcheck source=.ci/ports.sh
. .ci/ports.sh
need_packages emscripten
command -v node >/dev/null || need_packages nodejs
need_main_build

build=$work/wasm
rm -rf "$build"
cp -r examples/content "$build"
# Enough rows that the pack is mapped, and that its reads go through the kernels.
seq -f '%.0f,Filler,2,1,[]' 2000 200000 | awk -F , -v OFS=, '{ $2 = $2 $1; print }' >>"$build/Item.csv"
make_in build tcb
build/tcb import "$build" "$build/game.pack"
build/tcb gen "$build/game.pack" --lang c --name game >"$build/game_data.h"

compile_dropped_in build emcc -O1
emcc -O1 -Ibuild/dropped -I"$build" examples/game.c build/dropped/tcbmap.o -o "$build/game.js" \
    -sNODERAWFS -sSINGLE_FILE -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME
[[ $(node "$build/game.js" "$build/game.pack" 1042) == 'Sword (The Anvil): 120 gold' ]]
[[ $(node "$build/game.js" "$build/game.pack" 199999) == 'Filler199999 (General Store): 1 gold' ]]
