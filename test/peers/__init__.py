"""Real Flink, as the judge of what we do beside its jobs."""

import pytest

pytest.register_assert_rewrite("peers.stage")
