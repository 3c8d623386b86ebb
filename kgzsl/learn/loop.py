"""The training loops."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import torch
from torch import Tensor, nn

from kgzsl._util.errors import KgzslError
from kgzsl._util.progress import track

_WORST = 1e6  # more than any real loss


def regression_loss(outputs: Tensor, targets: Tensor) -> Tensor:
    """Half the mean squared distance."""
    return (outputs - targets).square().sum() / (2 * len(targets))


def adam_step(
    model: nn.Module, loss: Callable[[], Tensor], learning_rate: float, weight_decay: float
) -> Callable[[], Tensor]:
    """A function that trains for one epoch and returns its loss."""
    adam = torch.optim.Adam(
        model.parameters(), learning_rate, weight_decay=weight_decay, fused=True
    )

    def step() -> Tensor:
        adam.zero_grad()
        value = loss()
        value.backward()
        adam.step()
        return value.detach()

    return step


def minimise(
    model: nn.Module,
    loss: Callable[[], Tensor],
    epochs: int,
    learning_rate: float,
    weight_decay: float,
) -> float:
    """The training loop. Leaves the model in evaluation mode, and returns its loss there."""
    if epochs < 1:
        raise KgzslError(f"Cannot train for {epochs} epochs. Give a positive number.")
    step = adam_step(model.train(), loss, learning_rate, weight_decay)
    for _ in track(range(epochs), "Training"):
        step()
    model.eval()
    with torch.no_grad():
        return loss().item()


def fit_logs(logs: Sequence[Tensor], loss: Callable[[], Tensor], steps: int) -> float:
    """Fit a few settings, given as logarithms, by L-BFGS. Returns the loss there."""
    optimiser = torch.optim.LBFGS(logs, max_iter=steps, line_search_fn="strong_wolfe")

    def walled() -> Tensor:
        """Off a saddle, the search can try a step so long that the settings overflow."""
        with suppress(torch.linalg.LinAlgError):
            if (value := loss()).isfinite():
                return value
        return _WORST + torch.cat([each.flatten() for each in logs]).square().sum()

    def objective() -> Tensor:
        optimiser.zero_grad()
        (value := walled()).backward()
        return value.detach()

    optimiser.step(objective)
    return loss().item()
