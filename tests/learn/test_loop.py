import pytest
import torch

from kgzsl.learn.loop import fit_logs


def overflow(logs):
    return logs.sum() * torch.nan


def singular(logs):
    return torch.linalg.inv(0 * logs[None]).sum()


@pytest.mark.parametrize("fail", [overflow, singular])
def test_a_step_too_far_is_taken_back(fail):
    logs, tried = torch.zeros(1, dtype=torch.float64, requires_grad=True), []

    def loss():
        tried.append(logs.item())
        return fail(logs) if logs > 3.5 else (1 + (logs - 3).square()).sqrt().sum()

    assert fit_logs([logs], loss, 30) == pytest.approx(1)
    assert logs.item() == pytest.approx(3, abs=1e-3)
    assert max(tried) > 3.5
