import numpy as np
import pytest


@pytest.fixture(scope="module")
def small(fundus):
    return np.ascontiguousarray(fundus[250:370, 50:200])
