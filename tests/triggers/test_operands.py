"""Which files a line reads or edits."""

import pytest

from hub.triggers import read


def touched(line, folder=""):
    return [f"{'+' * one.is_edit}{one.path}" for one in read(line, folder).files]


# An edit is marked with a plus.
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ('cat -n "a b.md" ./c - | head -n 40', ["a b.md", "c"]),
        ("tail -n +5 a; nl -ba b | sed -n '1,9p'", ["a", "b"]),
        ("sed -n 1,9p a; sed -e x -e y b", ["a", "b"]),
        ("sed -i 's/x/y/' a; sed -i '' s/x/y/ b; sed -Ei.bak -e x c", ["+a", "+b", "+c"]),
        ("perl -pi -e 's/x/y/' a; perl script.pl b", ["+a"]),
        ("rg -n -g '*.py' -A 3 x.y src a.py; grep -e x Makefile; grep -r x .", ["a.py", "Makefile"]),
        ("awk -F , '{print}' a; jq -e --arg k v .x b", ["a", "b"]),
        ("x < a > b 2>> c 2>&1 &>/dev/null; >d", ["a", "+b", "+c", "+d"]),
        ("cat <<E > a\ncat b > c\nE", ["+a"]),
        ("echo 'x > a' | sudo tee -a b", ["+b"]),
        ("cat a; rm -rf a -- -b", ["+a", "+-b"]),
        ("mv a b; cp c d/; cp -t e f", ["+a", "+b", "c", "+d/c", "f", "+e/f"]),
        ("git -C api mv a b; git rm --cached c; git checkout x -- d; git add e", ["+api/a", "+api/b", "+d"]),
        ("apply_patch <<'E'\n*** Update File: a\n*** Move to: b\n+*** Add File: c\nE", ["+a", "+b"]),
        ("apply_patch '*** Begin Patch\n*** Delete File: a'", ["+a"]),
        ("git apply <<E\n--- a/x\n+++ b/x\n+++ /dev/null\nE", ["+x"]),
        ("cd api && cat a ../b /c; cd -; cat d", ["api/a", "b", "/c", "d"]),
        ("(cd api; cat a); bash -c 'cd web; cat b'; cat c", ["api/a", "web/b", "c"]),
        ("pushd api; cat a; popd; env -C web cat b", ["api/a", "web/b"]),
        ('cat $A "$B/c" \'$id.tsx\'; cd "$D"; cat e /f', ["$id.tsx", "/f"]),
        ("cat src\\main.c C:\\x\\y.c a\\ b", ["src/main.c", "C:/x/y.c", "a b"]),
        ("Get-Content -TotalCount 5 -Raw a | Set-Content -Path b -Value c", ["a", "+b"]),
        ("Select-String x a; Move-Item b -Destination c", ["a", "+b", "+c"]),
        ("rm pkg/{a,b}.go {{name}}", ["+pkg/a.go", "+pkg/b.go", "+{{name}}"]),
        ("ls a; wc -l b; [[ c > d ]]; pytest e.py", []),
    ],
)
def test_files_are_found(line, expected):
    assert touched(line) == expected


def test_paths_start_from_the_given_folder():
    assert touched("cd .. && cat a", "/repo/api") == ["/repo/a"]
    assert touched("cat a D:/b", "C:\\repo") == ["C:/repo/a", "D:/b"]
