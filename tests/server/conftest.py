import threading
from contextlib import ExitStack, contextmanager

import httpx2
import pytest

from comboqa.options import Options
from comboqa.server.listen import Server, open_port, url_of
from comboqa.server.service import Service
from comboqa.server.work import WorkQueue


@contextmanager
def _serving(service, token="", names=(), workers=2, waiting=8):
    listener, access = open_port("127.0.0.1", 0, token, names)
    server = Server(service, access, WorkQueue(workers, waiting))
    thread = threading.Thread(target=server.run, args=([listener],))
    with listener, httpx2.Client(base_url=url_of(listener), timeout=120, trust_env=False) as client:

        def stop():
            server.should_exit = True
            thread.join()

        client.stop = stop
        thread.start()
        try:
            yield client
        finally:
            stop()


@pytest.fixture
def serve():
    """Serves a Service on loopback. Gives a client, whose `stop()` shuts the server down."""
    with ExitStack() as servers:
        yield lambda service, **settings: servers.enter_context(_serving(service, **settings))


@pytest.fixture(scope="module")
def client(qa):
    """Of a server of the examples."""
    with _serving(Service(qa, Options(generate="never"))) as client:
        yield client
