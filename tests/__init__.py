import pytest

pytest.register_assert_rewrite("tests.support.driver", "tests.support.exports")
