"""A throw-away PostgreSQL on loopback."""

import os
import secrets
import shutil
import subprocess
import tempfile
from pathlib import Path

from helpers._backends import LOOPBACK, free_port
from tests.support.programs import need


def find_postgres():
    """The folder that holds initdb and pg_ctl. Debian keeps it off PATH."""
    on_path = shutil.which("initdb")
    if on_path:
        return Path(on_path).resolve().parent
    installed = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    newest = max(installed, key=lambda path: float(path.parts[-3]), default=None)
    return newest and newest.parent


def need_postgres(config):
    return need(config, find_postgres(), "PostgreSQL")


class LocalPostgres:
    """Use as `with LocalPostgres(need_postgres(config)) as server`, and connect to `server.url`."""

    def __init__(self, programs):
        self.programs = programs
        self.port = free_port()
        self.password = secrets.token_hex(8)
        self.url = f"postgresql://course:{self.password}@{LOOPBACK}:{self.port}/postgres"
        self.folder = Path(tempfile.mkdtemp(prefix="keeping-score-"))
        try:
            self._start()
        except BaseException:
            self.stop()
            raise

    def _start(self):
        (self.folder / "password").write_text(self.password, encoding="utf-8")
        if account := _account():
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, account["user"], account["group"])
        self._run(
            *("initdb", "--username=course", "--pwfile=password", "--auth=scram-sha-256"),
            *("--encoding=UTF8", "--no-locale", "--no-sync"),
        )
        with (self.folder / "data" / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(
                f"listen_addresses = '{LOOPBACK}'\nport = {self.port}\n"
                "unix_socket_directories = ''\nfsync = off\nshared_buffers = 16MB\n"
            )
        self._run("pg_ctl", "start", "--wait")

    def _run(self, program, *arguments):
        # To a file, because the server would hold a pipe open for as long as it runs.
        log = self.folder / f"{program}.log"
        command = [self.programs / program, "-D", "data", *arguments]
        with log.open("ab") as output:
            done = subprocess.run(
                command, cwd=self.folder, stdout=output, stderr=output, timeout=120, **_account()
            )
        if done.returncode:
            said = log.read_text(encoding="utf-8", errors="replace")
            raise RuntimeError(f"{program} failed:\n{said[-1000:]}")

    def stop(self):
        try:
            if (self.folder / "data" / "postmaster.pid").exists():
                self._run("pg_ctl", "stop", "--wait", "--mode=immediate")
        finally:
            shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def _account():
    """PostgreSQL will not run as root, so root starts it as nobody."""
    if not hasattr(os, "geteuid") or os.geteuid() != 0:
        return {}
    import pwd

    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
