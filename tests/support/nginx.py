"""A throw-away nginx on loopback, as a cache in front of an app."""

import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from helpers._backends import LOOPBACK, free_port, wait_until
from helpers._system import kill_tree

# docs/pipeline.md shows these lines, and a test compares them.
CACHING = """\
proxy_cache boards;
proxy_cache_key $uri;
proxy_cache_revalidate on;
proxy_cache_lock on;
proxy_cache_use_stale updating error timeout;
add_header X-Cache $upstream_cache_status;
"""
# One process, which stays the user that started it and so can write to the folder.
SETTINGS = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp;
    fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    proxy_cache_path cache keys_zone=boards:1m;
    server {{
        listen {host}:{port};
        location / {{
            proxy_pass {app};
            {caching}
        }}
    }}
}}
"""


@contextmanager
def nginx_cache(program, app_url):
    """Yield the address of an nginx that caches `app_url`."""
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="keeping-score-") as name:
        folder = Path(name)
        settings = SETTINGS.format(host=LOOPBACK, port=port, app=app_url, caching=CACHING)
        (folder / "nginx.conf").write_text(settings, encoding="utf-8")
        command = [program, "-p", name, "-c", "nginx.conf", "-e", "error.log"]
        process = subprocess.Popen(command, cwd=folder)

        def is_listening():
            if process.poll() is not None:
                raise RuntimeError((folder / "error.log").read_text(encoding="utf-8"))
            return (folder / "nginx.pid").exists()

        try:
            wait_until(is_listening, "nginx to start")
            yield f"http://{LOOPBACK}:{port}"
        finally:
            kill_tree(process)
