"""Schemathesis, seeded, on every route of a fresh `bidwright serve`."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.processes import serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
HOOKS = Path(__file__).with_name("fuzzing_hooks.py")


def fuzz(folder, *options):
    """Its exit status and its output."""
    with serving(folder, log_requests=False) as server:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"]
        run = subprocess.run(
            [*command, f"--checks={CHECKS}", "--seed=1", *options],
            cwd=folder,
            env=os.environ | {"SCHEMATHESIS_HOOKS": str(HOOKS)},
            capture_output=True,
            encoding="utf-8",
        )
    return run.returncode, run.stdout + run.stderr
