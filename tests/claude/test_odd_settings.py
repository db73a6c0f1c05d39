"""Claude Code's settings as seeded noise: no value stops a call or the guard."""

import random

from tests.claude.support import SECRET, UNDER_CLAUDE
from tests.guard.support import hook, write_json

ODD_VALUES = (None, True, -1, 1.5, "", "\0", "\ud800", "~nobody", [], [[]], [None, 1], {}, {"a": []})
RULE_PIECES = [*"/*?[]!~.\\() :\0\ud800\u0130", "**", "//", "../", "~/", "a", ".env", "git push"]


def random_rule(chance):
    return f"{chance.choice(['Read', 'Edit', 'Bash'])}({''.join(chance.choices(RULE_PIECES, k=chance.randrange(6)))})"


def test_no_odd_rule_or_value_lifts_the_rules_beside_it(project):
    chance = random.Random(1)
    project.file("vault.txt", SECRET)
    project.config({"presets": ["git"]})
    odd = [*ODD_VALUES, *(random_rule(chance) for _ in range(600))]
    permissions = {"deny": odd, "ask": odd, "additionalDirectories": ODD_VALUES}
    write_json(project.root / ".claude/settings.json", {"permissions": permissions, "env": ODD_VALUES})
    write_json(project.home / ".claude/settings.json", {"permissions": {"deny": ["Read(vault.txt)"]}})

    result = project.run("read:vault.txt", "git-push", "setup", env=UNDER_CLAUDE)
    answer = hook(project, "supertool cwd:. paste:.git/config:x")

    assert ("off limits" in result.out, SECRET in result.out) == (True, False)
    assert (answer.decision, answer.context) == ("ask", "")
