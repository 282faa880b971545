"""These tests run on the package in the build tree, or on an installed one if there is one."""

import importlib.util
import os
import sys
from pathlib import Path

import numpy as np
import pytest

if not importlib.util.find_spec("tailwalk"):
    built = str(Path(__file__).resolve().parents[2] / "build/release/python")
    sys.path.append(built)
    os.environ["PYTHONPATH"] = built


@pytest.fixture(scope="session")
def edges(power_law_graph):
    return np.loadtxt(power_law_graph, dtype=np.int64)
