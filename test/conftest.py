import pytest

# Failed assertions in these helpers should show their values, as those in tests do.
pytest.register_assert_rewrite(
    "support.checks", "support.lake", "support.session", "support.tables", "support.twins"
)
