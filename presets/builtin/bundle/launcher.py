"""The `__main__.py` of a bundle: unpacks it once into the user's cache, then runs it like a clone.

Run from inside the zip, every module would be compiled anew on every call. Nothing of ours can be imported before that.
"""

from __future__ import annotations

import os
import sys

CONTENT_HASH = "filled in by bundle"


def unpacked(archive: str) -> tuple[str, bool]:
    """The folder that holds the tree, and whether it will last."""
    chosen = os.environ.get("XDG_CACHE_HOME", "")
    home = os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser("~/.cache"), "supertool")
    bundles = os.path.join(home, "bundles")
    folder = os.path.join(bundles, CONTENT_HASH)
    if (
        os.path.isabs(folder)
        and os.path.isdir(folder)
        and (os.name != "posix" or os.stat(folder).st_uid == os.geteuid())
    ):
        return folder, True
    import shutil
    import tempfile
    import zipfile

    try:
        if not os.path.isabs(folder) or os.path.lexists(folder):
            raise FileExistsError
        os.makedirs(home, 0o700, exist_ok=True)
        os.makedirs(bundles, 0o700, exist_ok=True)
        fresh, lasting = tempfile.mkdtemp(dir=bundles), True
    except OSError:
        fresh, lasting = tempfile.mkdtemp(prefix="supertool-bundle-"), False
    with zipfile.ZipFile(archive) as bundle:
        for member in bundle.infolist():
            os.chmod(bundle.extract(member, fresh), member.external_attr >> 16 & 0o755)
    if not lasting:
        return fresh, False
    try:
        os.rename(fresh, folder)
    except OSError:  # Another first run got there before this one.
        shutil.rmtree(fresh)
    return folder, True


def main() -> int:
    try:
        folder, lasting = unpacked(os.path.dirname(os.path.abspath(__file__)))
    except OSError as fault:
        sys.stderr.write(f"ERROR: the bundle could not be unpacked: {fault}\n")
        return 1
    sys.path[0] = folder
    try:
        import supertool

        return supertool.main()
    finally:
        if not lasting:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    os._exit(main())
