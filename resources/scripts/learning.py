"""What the networks' scripts share: layers, the optimiser, and saving as ONNX."""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import torch
from torch import Tensor, nn
from torch.nn import functional

from sparsegui.bundled import resource

Size = int | tuple[int, int]
REPORT_EVERY = 250  # steps


def layer(before: int, after: int, size: Size = 3, stride: Size = 1) -> nn.Module:
    padding = [(side - 1) // 2 for side in ((size, size) if isinstance(size, int) else size)]
    convolution = nn.Conv2d(before, after, size, stride, padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, width: int, size: Size = 3) -> None:
        super().__init__()
        self.layers = nn.Sequential(layer(width, width, size), layer(width, width, size))

    def forward(self, inputs: Tensor) -> Tensor:
        return inputs + self.layers(inputs)


class UNet(nn.Module):
    """The `widths` are at a half, a quarter and so on of the picture's size."""

    def __init__(self, inputs: int, widths: tuple[int, ...]) -> None:
        super().__init__()
        half, steps = widths[0], [*pairwise(widths)]
        self.first = nn.Sequential(layer(inputs, half, 4, 2), layer(half, half))
        self.down = nn.ModuleList(nn.Sequential(layer(a, b, 2, 2), Residual(b)) for a, b in steps)
        self.narrow = nn.ModuleList(nn.Conv2d(b, a, 1) for a, b in steps)
        self.up = nn.ModuleList(layer(a, a) if a == half else Residual(a) for a, _ in steps)

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """The finest features and the coarsest."""
        levels = [self.first(inputs)]
        for down in self.down:
            levels.append(down(levels[-1]))
        found = coarsest = levels.pop()
        for narrow, up in reversed([*zip(self.narrow, self.up, strict=True)]):
            found = up(levels.pop() + functional.interpolate(narrow(found), scale_factor=2))
        return found, coarsest


def begin() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)


def train(
    network: nn.Module, last: list[nn.Conv2d], losses: Iterator[Tensor], steps: int, rate: float = 1
) -> Iterator[int]:
    """Muon for the convolutions, and Adam for the `last` ones and the rest. Yields at reports."""
    network.to(memory_format=torch.channels_last)
    outer = {each.weight for each in last}
    inner = [at for at in network.parameters() if at.ndim == 4 and at not in outer]
    momenta, recent = {at: torch.zeros_like(at) for at in inner}, []
    adam = torch.optim.Adam([at for at in network.parameters() if at not in momenta])
    for step in range(steps):
        pace = rate * min((step + 1) / 50, 1, 2 * (1 - step / steps))
        network.train(step < 0.85 * steps)  # at the end, normalise as it will in use
        loss = next(losses)
        network.zero_grad()
        loss.sum().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        adam.param_groups[0]["lr"] = 3e-3 * pace
        adam.step()
        with torch.no_grad():
            for weights, momentum in momenta.items():
                momentum.lerp_(weights.grad, 0.07)
                update = _orthogonalised(weights.grad.lerp(momentum, 0.93))
                weights.mul_(1 - 3e-4 * pace).sub_(update, alpha=0.012 * pace)
        recent.append(loss.detach())
        if len(recent) == REPORT_EVERY or step == steps - 1:
            print(step + 1, torch.stack(recent).mean(0).numpy().round(3), flush=True)
            recent.clear()
            yield step + 1


def _orthogonalised(update: Tensor) -> Tensor:
    """The Newton-Schulz iteration of Muon (Jordan and others 2024), for a wide matrix."""
    matrix = (update.flatten(1) / (update.norm() + 1e-9)).bfloat16()
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix.float().view(update.shape)


def export(network: nn.Module, name: str, *shape: int) -> None:
    sizes = {each: {2: "height", 3: "width"} for each in ("planes", "found")}
    names = {"input_names": ["planes"], "output_names": ["found"], "dynamic_axes": sizes}
    some, path = torch.zeros(1, *shape), resource("models", name)
    torch.onnx.export(network, (some,), path, opset_version=13, dynamo=False, **names)
