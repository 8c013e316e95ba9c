#!/bin/bash
# The writer gives the exporter's bytes, and the model reads every layout and seals alike.
model_check=$(realpath "$(dirname "$0")/against_model.py")
# shellcheck source=tests/shared/lib.sh
. "$(dirname "$0")/../shared/lib.sh"
command -v python3 >/dev/null || skip "there is no python3"

for file in "$shared"/data/*.tcb "$shared"/data/game/*.tcb; do
    tcb convert "$file" - --bare --layout small | cmp - "$file"
done
python3 -B "$model_check" "$TCB" "$shared"
