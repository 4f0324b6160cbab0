"""The index answers as trying every trigger would, and tries few."""

import random
from unittest.mock import patch

from hub.triggers import CommandTrigger, FileTrigger, Index, command_trigger, file_trigger, read
from hub.triggers.commands import Command
from hub.triggers.files import File


def test_each_key_comes_once_with_its_narrowest_trigger():
    pairs = [("wide", "**"), ("two", "api"), ("tie", "api"), ("both", "api"), ("both", "api/Makefile")]
    found = Index((key, file_trigger(text)) for key, text in pairs).for_paths(["x", "api/Makefile"])
    assert [(one.key, one.trigger.text, one.subject) for one in found] == [
        ("both", "api/Makefile", "api/Makefile"),
        ("two", "api", "api/Makefile"),
        ("tie", "api", "api/Makefile"),
        ("wide", "**", "x"),
    ]


def test_a_key_is_removed_alone_and_can_come_back():
    index = Index([(1, file_trigger("api")), (2, file_trigger("api"))])
    index.remove(1)
    assert [one.key for one in index.for_paths(["api/a"])] == [2]
    index.add(1, file_trigger("api/a"))
    assert [one.key for one in index.for_paths(["api/a"])] == [1, 2]


def test_a_path_is_no_command():
    index = Index([("file", file_trigger("make")), ("command", command_trigger("make"))])
    assert [one.key for one in index.for_paths(["make"])] == ["file"]
    assert [(one.key, one.subject) for one in index.for_commands(read("ls; make a").commands)] == [
        ("command", "make a")
    ]


def test_no_file_trigger_is_missed():
    chance = random.Random(0)
    names = ["a", "src", "main.py", "b.ts", "[id]", "é"]
    wild = [*names, "*", "**", "*.py", "ma?n*", "[ab]", "{a,src}", "*.{ts,py}", "", ".", "[", "\\", "src "]
    triggers = [file_trigger("/".join(chance.choices(wild, k=chance.randint(1, 3)))) for _ in range(400)]
    index = Index(enumerate(triggers))
    for _ in range(100):
        file = File("/".join(chance.choices(names, k=chance.randint(1, 4))))
        expected = {key for key, trigger in enumerate(triggers) if trigger.matches(file)}
        assert {one.key for one in index.for_paths([file.path])} == expected


def test_no_command_trigger_is_missed():
    chance = random.Random(0)
    words = ["a", "b", "a-b", "a/b", "./a", "-f", "-rf", "--x", "--x=a", "--", "-C", "+n"]

    def line(most):
        return " ".join([chance.choice(["git", "make"]), *chance.choices(words, k=chance.randint(0, most))])

    triggers = [command_trigger(line(3)) for _ in range(400)]
    index = Index(enumerate(triggers))
    for _ in range(100):
        commands = read(line(6)).commands
        command = Command(commands[0])
        expected = {key for key, trigger in enumerate(triggers) if trigger.matches(command)}
        assert {one.key for one in index.for_commands(commands)} == expected


def test_few_of_ten_thousand_triggers_are_tried():
    globs, commands = ("src/m{}/a.py", "src/**/m{}/*.py", "**/*m{}x*.py"), ("git push --o{}", "git m{} -f")
    triggers = [file_trigger(shape.format(number)) for number in range(2000) for shape in globs]
    triggers += [command_trigger(shape.format(number)) for number in range(2000) for shape in commands]
    index = Index(enumerate(triggers))
    with (
        patch.object(FileTrigger, "matches", autospec=True, side_effect=FileTrigger.matches) as files,
        patch.object(CommandTrigger, "matches", autospec=True, side_effect=CommandTrigger.matches) as lines,
    ):
        assert len(index.for_paths(["src/m1234/a.py"])) == 2
        assert len(index.for_commands(read("git push -f --o1234").commands)) == 1
    assert files.call_count + lines.call_count < 40
