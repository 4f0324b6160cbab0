# shellcheck shell=bash disable=SC2154
# For tests/embedding/test_transformers.py. PyTorch gets its own environment, since all other tests must pass without it.
transformers=${XDG_CACHE_HOME:-$HOME/.cache}/memory-hub/transformers
[ -x "$transformers/bin/pip" ] || "$bin/python" -m venv "$transformers"
# Pinned, so that pip takes a CPU build where one is on offer.
"$transformers/bin/pip" install --quiet --no-compile torch==2.13.0
"$transformers/bin/pip" install --quiet --no-compile --editable ".[sentence-transformers]"
export HUB_TEST_TRANSFORMERS=$transformers/bin/hub
