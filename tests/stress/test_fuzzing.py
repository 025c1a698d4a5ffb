import re

from tests.support.fuzzing import fuzz


def test_schemathesis_at_length(tmp_path, report):
    status, output = fuzz(tmp_path, "--max-examples=50", "--phases=examples,coverage,fuzzing")
    assert status == 0, output
    report("cases", re.search(r"\d+ generated.*", output)[0])
