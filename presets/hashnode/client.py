"""Hashnode's GraphQL API. A caller's text only ever travels as a variable."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from _supertool import Context, OpError
from presets._shared.http import Response
from presets._shared.publish.listing import paged
from presets._shared.publish.service import (
    Data,
    Rejected,
    accepted,
    encoded,
    endpoint,
    exchange,
    needed,
    parsed,
    their_words,
    variable,
)

_TOKEN_FIX = "check HASHNODE_TOKEN"
_NO_EFFECT = ("UNAUTHENTICATED", "FORBIDDEN", "NOT_FOUND", "BAD_USER_INPUT")


def publication_id() -> str:
    return needed("HASHNODE_PUBLICATION_ID", "the id in the address of your publication's dashboard")


def require_token() -> None:
    needed("HASHNODE_TOKEN", "a personal access token from Hashnode's developer settings")


class Client:
    """A `public` one sends no token."""

    def __init__(self, ctx: Context, *, public: bool = False) -> None:
        self._ctx, self.url = ctx, endpoint(ctx, "HASHNODE_ENDPOINT", "https://gql-beta.hashnode.com")
        secret = "" if public else variable("HASHNODE_TOKEN")
        self._headers = {"authorization": f"Bearer {secret}"} if secret else {}

    def send(self, payload: bytes) -> Data:
        response = exchange(self._ctx, self.url, self._headers, payload)
        answer = parsed(response)
        if answer["errors"] and response.status != 429 and (errors := answer["errors"].items):
            raise _failure(response, errors[0])
        return accepted("Hashnode", response, _TOKEN_FIX)["data"].required()

    def query(self, document: str, path: Sequence[str], **variables: object) -> Data:
        """What the answer holds at `path`, where a null is a thing that does not exist."""
        data = self.send(encoded({"query": document, "variables": variables}))
        for step in path:
            if not (data := data[step]):
                raise OpError(f"Hashnode found no such {step}")
        return data

    def pages(self, document: str, path: Sequence[str], **variables: object) -> Iterator[Data]:
        def fetch(cursor: str) -> tuple[list[Data], str]:
            connection = self.query(document, path[:-1], **variables, after=cursor or None)[path[-1]].required()
            more = connection["pageInfo"]["hasNextPage"]
            if not isinstance(more.value, bool):
                raise more.unusable()
            return nodes(connection), connection["pageInfo"]["endCursor"].text if more else ""

        return paged(fetch)


def nodes(connection: Data) -> list[Data]:
    return [edge["node"].required() for edge in connection["edges"].items]


def _failure(response: Response, error: Data) -> OpError:
    code, message = error["extensions"]["code"].optional, error["message"].optional
    path = error["path"].items if error["path"] else []
    # An error below the mutation arose while its answer was being built, when it had run already.
    if response.status >= 500 or (len(path) > 1 and path[0].optional == "publishPost"):
        code = ""
    if code == "FORBIDDEN" and re.search(r"\bpro\b", message, re.IGNORECASE):
        return Rejected(
            "the publication has no Pro plan, which Hashnode's API needs for this",
            fix="upgrade it in Hashnode's dashboard; a retry will not help\n"
            "hashnode_list:USER, hashnode_browse and a post by its id need no plan",
        )
    if code in _NO_EFFECT:
        fix = _TOKEN_FIX if code == "UNAUTHENTICATED" else ""
        return Rejected(f"Hashnode answered {code}{their_words(response, message)}", fix=fix)
    return OpError(f"Hashnode answered with an error{their_words(response, message)}")
