# shellcheck shell=bash
# For tests/server/test_team.py: Caddy, in the version that deploy/compose.yaml runs, and Compose, to read that file.
proxy=${XDG_CACHE_HOME:-$HOME/.cache}/memory-hub/proxy
# The mark is made last, so that an interrupted install is not taken for a whole one.
if [ ! -e "$proxy/installed" ]; then
    rm -rf "$proxy"
    micromamba create --yes --quiet --prefix "$proxy" --override-channels --channel conda-forge \
        caddy=2.11 docker-compose
    touch "$proxy/installed"
fi
export HUB_TEST_PROXY=$proxy
