"""Tests in which Java Paimon writes the tables, and judges what we do to them."""

import pytest

# Failed assertions in these helpers should show their values, as those in tests do.
pytest.register_assert_rewrite(
    "interop.checks", "interop.lake", "interop.session", "interop.tables"
)
