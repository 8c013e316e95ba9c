# shellcheck shell=bash
# The Python package: installed from git and from a wheel, and tested. The same wheel is tried on
# the oldest and the newest Python, and the sdist on a free-threaded one.
need_build_packages
need_peers
others=()
for package in python=3.10 python-gil=3.14 python-freethreading=3.14; do
    prefix=$work/${package/=/-}
    [[ -e $prefix/bin/python ]] || make_conda_prefix "$prefix" "$package" pip setuptools
    others+=("$prefix/bin/python")
done
python/tests/run.sh "$TCB_PEERS/bin/python" "${others[@]}"
