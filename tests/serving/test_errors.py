import pytest

from bidwright.schemas.errors import InvalidInput, within


@pytest.mark.parametrize(
    ("fault", "path"), [(InvalidInput.at("price", "Too low."), "lots[1].price"), (InvalidInput("Too low."), "lots[1]")]
)
def test_a_fault_in_a_part_is_reported_under_that_part(fault, path):
    with pytest.raises(InvalidInput) as raised, within("lots[1]"):
        raise fault
    assert [(each.field, each.message) for each in raised.value.errors] == [(path, "Too low.")]
