"""Joining a Ray cluster, or starting one that is private to this process."""

import atexit
import logging
import os
import re
import secrets
import shutil
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

from comboqa.errors import ComboQAError, UsageError
from comboqa.models.load import gpu
from comboqa.parallel import thread_count

logger = logging.getLogger(__name__)

_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this holds on Linux too. With it a node that is started here binds to loopback,
    # and no process looks for its own address by way of a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # By default a task that never fits in memory is tried for ever.
    "RAY_task_oom_retries": "3",
    # Under `uv run`, Ray would upload the current folder, documents and index included.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
NO_TPUS = {"TPU": 0.0}
"""A node that finds one asks the cloud's metadata server about it."""
_OBJECT_STORE_BYTES_A_CORE = 128 * 2**20
_CONNECT_SECONDS = 10

_lock = threading.Lock()


def connect() -> None:
    """Keep the program's own connection if it has one. Any other lasts until the process ends."""
    with _lock:
        if "ray" in sys.modules and sys.modules["ray"].is_initialized():
            return
        address = os.environ.get("RAY_ADDRESS") or "local"
        try:
            with discreet_ray():
                if address == "local":
                    _start()
                else:
                    _join(address)
        except ComboQAError:
            raise
        except Exception as error:
            # Ray raises every kind, plain Exception included.
            place = "on this machine" if address == "local" else f"in RAY_ADDRESS ({address})"
            raise ComboQAError(
                f"Could not use a Ray cluster {place}: {brief(error)}. "
                "Check it with `ray status`, or leave out --ray."
            ) from error


@contextmanager
def discreet_ray() -> Iterator[None]:
    """Nodes that are started within report nothing, probe no other host and listen on loopback alone."""
    os.environ.update(_SETTINGS)
    from ray._private import node, ray_constants

    # These were read from the environment, if the program had imported Ray already.
    ray_constants.ENABLE_RAY_CLUSTER = ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    # With the dashboard and usage statistics off, Ray still starts the dashboard's process, whose only
    # work then is to probe the metadata addresses of three clouds. No setting prevents that.
    with mock.patch.object(node.Node, "start_api_server"), warnings.catch_warnings():
        # Ray forks only to run another program at once.
        warnings.filterwarnings("ignore", "lancedb fork support")
        yield


def brief(error: BaseException) -> str:
    """Ray's messages hold whole tracebacks, which end in the cause, or pages of advice after it."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [type(error).__name__]
    return (lines[-1] if "Traceback" in str(error) or 'File "' in str(error) else lines[0])[:300].rstrip(".")


def _start() -> None:
    import ray

    # Without a token, any other user of this machine could run code in the cluster.
    os.environ["RAY_AUTH_MODE"] = "token"
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    # Ray read its settings when it was imported.
    ray._raylet.Config.initialize("")
    # Passages may be spilled here. The path is short because those of Ray's sockets start with it.
    folder = tempfile.mkdtemp(prefix="ray-", dir=os.environ.get("RAY_TMPDIR") or _short_temporary_folder())
    atexit.register(_stop, folder)
    _init(
        "local",
        num_cpus=thread_count(),
        num_gpus=None if gpu() else 0,
        resources=NO_TPUS,
        object_store_memory=_OBJECT_STORE_BYTES_A_CORE * (thread_count() + 1),
        include_dashboard=False,
        # Ray opens its own folder to everyone, so that lies within the private one.
        _temp_dir=str(Path(folder, "ray")),
    )


def _stop(folder: str) -> None:
    import ray

    ray.shutdown(wait_for_processes=True)
    shutil.rmtree(folder, ignore_errors=True)


def _short_temporary_folder() -> str | None:
    return "/tmp" if Path("/tmp").is_dir() else None


def _join(address: str) -> None:
    if "://" in address:
        raise UsageError(
            "RAY_ADDRESS is a URL, and Ray Data cannot run through one. "
            "Run comboqa on a node of the cluster, with RAY_ADDRESS=auto or the head's HOST:PORT."
        )
    if address != "auto":
        # Ray itself would go on trying for minutes.
        parts = urlsplit(f"//{address}")
        socket.create_connection((parts.hostname, parts.port or 0), _CONNECT_SECONDS).close()
    _init(address)


def _init(address: str, **node: Any) -> None:
    import ray
    import ray.data

    # Failures arrive as exceptions, and workers send their warnings along with their results.
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    # Whatever it is told, Ray prints its notices, as of a lost worker, amid the JSON on standard output.
    vars(ray._private.worker)["print_to_stdstream"] = _warn
    ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False, **node)


def _warn(notice: Mapping[str, Any], ignore_prefix: bool) -> None:
    for text in notice["lines"]:
        logger.warning("Ray: %s.", re.split(r"\.\s|\n", text.strip())[0].rstrip("."))
