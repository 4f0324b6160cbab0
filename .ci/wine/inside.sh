# shellcheck shell=bash
# The part of `run` that is inside its namespaces: WORK, then pytest's arguments.
set -euo pipefail
work=$1
shift
ip link set lo up
mkdir "$work/prefix" "$work/tools" "$work/tmp"
export WINEPREFIX=$work/prefix WINEDEBUG=-all TMPDIR=$work/tmp
# Microsoft's own C runtime, and no installer or debugger that would wait for a click.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree=;mshtml=;winedbg.exe='
# Started first, so that it inherits no test's pipes.
wineserver --persistent </dev/null >/dev/null 2>&1
wine winecfg -v win10 </dev/null >"$work/boot.log" 2>&1 || { cat "$work/boot.log"; exit 1; }

# As a user has it: in a virtual environment, with pip's hub.exe. The space is what most profile folders have.
venv="$work/my hub"
wine "$work/python/python.exe" -m venv --without-pip --system-site-packages "Z:$venv"
wheels=("$work"/dist/*.whl)
export HUB_TEST_WHEEL=Z:${wheels[0]}
wine "$venv/Scripts/python.exe" -m pip install --quiet --no-index --no-deps "$HUB_TEST_WHEEL"
# pip's launcher runs the script that is zipped onto its end.
cp .ci/wine/git.py "$work/tools/__main__.py"
(cd "$work/tools" && "$OLDPWD/.venv/bin/python" -m zipfile -c git.zip __main__.py)
{
    cat "$work/python/Lib/site-packages/pip/_vendor/distlib/t64.exe"
    echo "#!Z:$work/python/python.exe -I -S"
    cat "$work/tools/git.zip"
} >"$work/tools/git.exe"

export WINEPATH="Z:$work/tools;Z:$work/python/Library/bin" HF_HUB_DISABLE_TELEMETRY=1 HUB_TEST_NO_SKIPS=1
# The stand-in for git needs scratch folders on drive Z:.
wine reg add 'HKCU\Environment' /v TEMP /d "Z:${work//\//\\}\\tmp" /f >/dev/null
wine reg add 'HKCU\Environment' /v TMP /d "Z:${work//\//\\}\\tmp" /f >/dev/null
pytest() { wine "$venv/Scripts/python.exe" -m pytest -o "cache_dir=Z:$work/pytest" --timeout 300 "$@"; }
pytest "$@" || {
    echo "Wine can fail to start a process, so what failed is run once more."
    pytest --last-failed "$@"
}
