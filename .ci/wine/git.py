"""Stands in for git.exe under Wine, by running the host's git. It starts often, so it imports little.

Wine can start a Linux program, but can neither wait for it nor give it a pipe, so files carry the answer.
Drive Z: is the host's root, which lets the paths in git's output pass for Windows' own.
"""

import _winapi
import nt
import sys
import time


def quoted(word):
    on_host = word[2:].replace("\\", "/") if word[:3].upper() in ("Z:\\", "Z:/") else word
    return "'" + on_host.replace("'", "'\\''") + "'"


def read(ending):
    with open(f"{job}.{ending}", "rb") as file:
        return file.read()


job = f"{sys.argv[0]}.{nt.urandom(8).hex()}"
with open(f"{job}.sh.0", "wb") as given:
    # Any other command may have inherited an input that never ends.
    if any(word.startswith(("--batch", "--stdin")) for word in sys.argv):
        given.write(sys.stdin.buffer.read())
with open(f"{job}.sh", "wb") as script:
    git = " ".join(["/usr/bin/git", *map(quoted, sys.argv[1:])])
    script.write(f'(cd {quoted(nt.getcwd())} && {git}) <"$0.0" >"$0.1" 2>"$0.2"\n'.encode())
    script.write(b'echo $? >"$0.status"; : >"$0.done"\n')
_winapi.CreateProcess(None, f"Z:\\bin\\sh {quoted(job)[1:-1]}.sh", None, None, False, 0, None, "Z:\\", None)
while not nt.access(f"{job}.sh.done", 0):
    time.sleep(0.005)
sys.stdout.buffer.write(read("sh.1"))
sys.stderr.buffer.write(read("sh.2"))
sys.exit(int(read("sh.status")))
