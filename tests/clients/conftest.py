import os
from contextlib import closing
from pathlib import Path

import pytest

from tests.clients.desk import Desk
from tests.support.namespaces import Namespace


@pytest.fixture
def desk(scratch, request):
    packages = os.environ.get("HUB_TEST_CLIENTS")
    if not packages:
        pytest.skip("needs the clients: source .ci/setup/clients.sh")
    request.getfixturevalue("model")  # Downloads it, which cannot be done from the namespace.
    with Namespace() as alone, closing(Desk(alone, scratch / "desk", Path(packages))) as made:
        yield made
