# shellcheck shell=bash
# Installing packages and building out of tree, for ./run, bench/run and .ci/run.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cores=$(getconf _NPROCESSORS_ONLN)

say() {
    echo "$*" >&2
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# need_packages DEBIAN_PACKAGE...: installs the missing ones. Without apt it only lists them.
need_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ! command -v apt-get >/dev/null; then
        say "This needs your system's equivalents of these Debian packages: $*"
        return
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "Installing ${missing[*]}"
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    # One unreachable source fails the update, while the others may have all that is needed.
    "${apt[@]}" update >&2 || true
    "${apt[@]}" -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}" \
        >/dev/null || {
        say "Could not install them. As root, run: apt-get install ${missing[*]}"
        return 1
    }
}

# Those of the libraries and the tool.
need_build_packages() {
    need_packages gcc libc6-dev make autoconf automake libtool pkg-config libxxhash-dev libssl-dev
}

# make_conda_prefix FOLDER CONDA_FORGE_PACKAGE...
make_conda_prefix() {
    say "Installing ${*:2} from conda-forge into $1"
    micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# configure_in FOLDER [CONFIGURE_ARGUMENT...]: a folder that is configured already is left as it is.
configure_in() {
    local messages sources=$source_dir
    if [[ ! -e $source_dir/configure ]]; then
        messages=$(autoreconf -i "$source_dir" 2>&1) || {
            say "$messages"
            return 1
        }
    fi
    if [[ ! -e $1/Makefile ]]; then
        mkdir -p "$1"
        # configure refuses a source path with spaces, which a relative one avoids.
        [[ ! $1/.. -ef $source_dir ]] || sources=..
        (cd "$1" && "$sources/configure" -q "${@:2}" >&2)
    fi
}

# make_in FOLDER [MAKE_ARGUMENT...]: quietly, on every core.
make_in() {
    make -s --no-print-directory -C "$1" -j"$cores" V=1 LIBTOOLFLAGS=--silent "${@:2}"
}
