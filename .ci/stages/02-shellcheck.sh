# shellcheck shell=bash
# All scripts, through shellcheck.
need_packages shellcheck
{
    project_files '*.sh' '*.bash' tools/completion
    git grep --untracked -n -m 1 -E '^#!.*\b(ba)?sh\b' | sed -n 's/:1:.*//p'
} | sort -u | xargs -n 20 -P "$cores" shellcheck
