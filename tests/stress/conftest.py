import pytest


@pytest.fixture
def report(request):
    """Prints the counts of a scenario under its name."""
    print(f"\n\n{request.node.name.removeprefix('test_').replace('_', ' ')}")
    return lambda label, value: print(f"  {label}: {value}", flush=True)
