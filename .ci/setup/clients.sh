# shellcheck shell=bash
# For tests/clients: the packages pinned in its package.json, and Node 22, which the conformance suite needs.
clients=${XDG_CACHE_HOME:-$HOME/.cache}/memory-hub/clients
mkdir -p "$clients"
if [ ! -x "$clients/node/bin/node" ]; then
    micromamba create --yes --quiet --prefix "$clients/node" --override-channels --channel conda-forge nodejs=22
fi
# The copy is made last, so that an interrupted install is not taken for a whole one.
if ! cmp -s tests/clients/package.json "$clients/installed.json"; then
    rm -rf "$clients/installed.json" "$clients/node_modules"
    cp tests/clients/package.json "$clients"
    PATH=$clients/node/bin:$PATH npm install --prefix "$clients" \
        --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error
    cp tests/clients/package.json "$clients/installed.json"
fi
export HUB_TEST_CLIENTS=$clients
