"""The one place where the git ops ask about pull and merge requests."""

from __future__ import annotations

from _supertool import WARN, Context, joined
from presets._shared.forge.remotes import Remote
from presets._shared.render import Unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from presets._shared.forge.heads import BranchRequest

MAX_BRANCHES = 50


class Requests:
    """Each branch's open request, else its merged one. A branch is left out only if the forge said that it has none."""

    __slots__ = ("by_branch", "noun", "hosted")

    def __init__(
        self, by_branch: Mapping[str, BranchRequest] | Unknown, noun: str = "PR", *, hosted: bool = True
    ) -> None:
        self.by_branch, self.noun, self.hosted = by_branch, noun, hosted

    @property
    def unknown(self) -> Unknown | None:
        return self.by_branch if isinstance(self.by_branch, Unknown) else None

    def of(self, branch: str) -> BranchRequest | None:
        return None if isinstance(self.by_branch, Unknown) else self.by_branch.get(branch)


def look_up(ctx: Context, remotes: Sequence[Remote] | Unknown, branches: Sequence[str], *, detailed: bool) -> Requests:
    """Asks the forge of the first remote that is on one. Without `detailed` each summary is one line."""
    if isinstance(remotes, Unknown):
        return Requests(remotes)
    noun = next(filter(None, map(_noun_on, remotes)), "")
    if not noun:
        return Requests(Unknown("no remote is on a known forge"), hosted=bool(remotes))
    if len(branches) > MAX_BRANCHES:
        return Requests(Unknown(f"more than {MAX_BRANCHES} branches"), noun)
    if noun == "PR":
        from presets._shared.forge.github.heads import branch_requests
    else:
        from presets._shared.forge.gitlab.heads import branch_requests
    return Requests(branch_requests(ctx, remotes, branches, detailed=detailed), noun)


def _noun_on(remote: Remote) -> str:
    """What the remote's forge calls a request; empty if it is on none."""
    from presets._shared.forge.github.target import on_github

    if on_github(remote):
        return "PR"
    from presets._shared.forge.gitlab.target import on_gitlab

    return "MR" if on_gitlab(remote) else ""


def request_lines(requests: Requests, branch: str, head: str) -> str:
    request = requests.of(branch)
    if request is None:  # A remote that is a folder can have none.
        return f"{requests.noun}: {requests.unknown or 'none open'}" if requests.hosted else ""
    lead = "it was merged at" if request.merged else "its checks are about"
    return joined(request.summary, f"{WARN} {lead} {request.head[:7]}, not HEAD" if request.head != head else "")
