# shellcheck shell=bash
# For tests/product/test_wheels.py and .ci/wine/run. Unlike pip, uv resolves for another system's markers.
uv=${XDG_CACHE_HOME:-$HOME/.cache}/memory-hub/uv
if ! "$uv/bin/uv" --version >/dev/null 2>&1; then
    python3 -m pip install --quiet --root-user-action ignore --upgrade --target "$uv" 'uv>=0.14,<0.15'
fi
export HUB_TEST_UV=$uv/bin/uv
