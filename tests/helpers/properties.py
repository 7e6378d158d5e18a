"""hypothesis, or where it is not installed, a stand-in that skips the tests that need it."""

from unittest import mock

import pytest

try:
    from hypothesis import HealthCheck, given, settings
    from hypothesis import strategies as st
except ImportError:
    st = mock.MagicMock()

    def given(*arguments, **options):
        return pytest.mark.skip("needs hypothesis")
else:
    unhurried = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
    settings.register_profile(
        "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=unhurried
    )
    settings.load_profile("seeded")

__all__ = ["given", "st"]
