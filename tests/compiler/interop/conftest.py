import os

import inkjs
import pytest


@pytest.fixture(scope="module")
def replay():
    try:
        inkjs.driver()
    except inkjs.Unavailable as error:
        required = os.environ.get("CI", "").lower() not in ("", "0", "false")
        (pytest.fail if required else pytest.skip)(str(error))
    return inkjs.replay
