"""On PYTHONPATH, this stops any Python process from reaching or naming another host, and logs the attempt."""

import os
import sys

_LOOPBACK = (None, "localhost", "127.0.0.1", "::1")


def _watch(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in _LOOPBACK:
        with open(os.environ["OTHER_HOSTS_LOG"], "a") as log:  # noqa: PTH123
            log.write(f"{sys.argv[0]} {host}\n")
        raise OSError(f"{host} is not this machine")


sys.addaudithook(_watch)
