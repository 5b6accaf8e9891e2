import pytest

from tests.support.serving import Served


@pytest.fixture
def served(nsbu):
    server = Served().start()
    yield server
    if server.process.poll() is None:
        assert "Traceback" not in server.stop()
    server.client.close()
