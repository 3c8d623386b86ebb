"""The faster ways to compute on a CPU give what the plain ones do."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from kgzsl._util.devices import in_halves
from kgzsl.encoders.int8 import Int8Linear

needs_avx2 = pytest.mark.skipif(
    "AVX" not in torch.backends.cpu.get_cpu_capability(), reason="needs AVX2"
)


@pytest.fixture(scope="module", autouse=True)
def two_threads_without_bfloat16():
    usual = torch.get_num_threads()
    torch.set_num_threads(2)
    with patch("kgzsl._util.devices.has_bfloat16", return_value=False):
        yield
    torch.set_num_threads(usual)


@torch.no_grad()
def rounding_error(weights, x):
    layer = torch.nn.Linear(weights.shape[1], len(weights))
    layer.weight.copy_(weights)
    exact = layer(x)
    return ((Int8Linear(layer, x.shape)(x) - exact).norm() / exact.norm()).item()


@needs_avx2
def test_the_errors_of_many_zeros_do_not_add_up():
    x = torch.zeros(1, 4, 3072)
    x[..., :2] = torch.tensor([-0.17, 10.0])
    assert rounding_error(torch.ones(16, 3072), x) < 0.03


@needs_avx2
@given(st.lists(st.sampled_from([-1.0, 0.0, 1.0, 1.0]), min_size=1, max_size=8))
def test_the_largest_products_do_not_overflow(pattern):
    weights = torch.tensor([1.0, 1.0, 1.0, *pattern] * 8).expand(16, -1).clone()
    weights[:, 1::2] += 2
    x = torch.ones(1, 4, weights.shape[1])
    x[..., -1] = 0
    assert rounding_error(weights, x) < 0.03


@given(st.integers(1, 9))
def test_halves_give_the_whole_and_leave_the_threads_as_they_were(count):
    threads, batch = torch.get_num_threads(), torch.arange(float(count))
    assert in_halves(torch.square, batch).equal(batch.square())
    with ThreadPoolExecutor() as pool:
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == threads


def test_a_half_that_fails_says_why():
    with pytest.raises(RuntimeError, match="shapes"):
        in_halves(lambda half: half @ torch.ones(3, 3), torch.ones(4, 2))
