# shellcheck shell=bash
# For tests/support/postgres.py: PostgreSQL with pgvector.
postgres=${XDG_CACHE_HOME:-$HOME/.cache}/memory-hub/postgres
if [ ! -x "$postgres/bin/initdb" ] || [ -z "$(find "$postgres/share" -name vector.control)" ]; then
    micromamba create --yes --quiet --prefix "$postgres" --override-channels --channel conda-forge postgresql pgvector
fi
export HUB_TEST_POSTGRES=$postgres
