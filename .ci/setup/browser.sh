# shellcheck shell=bash
# For tests/browser: Debian's Chromium, and the axe-core that is pinned in its package.json.
if ! command -v chromium >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium
fi
browser=${XDG_CACHE_HOME:-$HOME/.cache}/memory-hub/browser
mkdir -p "$browser"
# The copy is made last, so that an interrupted install is not taken for a whole one.
if ! cmp -s tests/browser/package.json "$browser/installed.json"; then
    rm -rf "$browser/installed.json" "$browser/node_modules"
    cp tests/browser/package.json "$browser"
    npm install --prefix "$browser" --ignore-scripts --no-package-lock --no-audit --no-fund --loglevel error
    cp tests/browser/package.json "$browser/installed.json"
fi
export HUB_TEST_AXE=$browser/node_modules/axe-core/axe.min.js
