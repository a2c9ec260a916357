"""A script for fetching.py: put Redis in SCRATCH/new, ready to be moved to HOME."""

import asyncio
import os
import sys
from pathlib import Path


async def download(scratch: Path, home: Path) -> None:
    import rattler  # type: ignore[import-not-found]

    records = await rattler.solve(
        ["conda-forge"],
        ["redis-server >=7"],
        gateway=rattler.Gateway(cache_dir=scratch / "index", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"      {len(records)} packages, {megabytes:.0f} MB", flush=True)
    await rattler.install(
        records, scratch / "new", cache_dir=scratch / "packages", alternative_target_prefix=home
    )


def main() -> int:
    try:
        asyncio.run(download(*map(Path, sys.argv[1:])))
    except KeyboardInterrupt:
        return 1
    except Exception as error:  # Rattler's errors have no common base.
        print(f"\n{error}", file=sys.stderr, flush=True)
        return 1
    if sys.stderr.isatty():
        print(file=sys.stderr, flush=True)  # The progress bar leaves its line open.
    return 0


if __name__ == "__main__":
    # Python's orderly exit races with Rattler's threads, and now and then crashes.
    os._exit(main())
