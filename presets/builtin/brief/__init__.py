"""`brief`: the code that a task is about.

`index` keeps the `outline` of each file. `search` matches the `task` against it, `signals`, `precedents` and
`kinship` describe the best `candidates`, and `ranking` weighs them; `finding` runs those in turn. `answer` lays out
the result, and `hook` hands it to Claude Code as an `attachment`.
"""
