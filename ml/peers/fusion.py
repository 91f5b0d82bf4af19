"""Training of the fusion network with PyTorch Lightning."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from ml.peers.network import FusionNetwork
from ml.peers.scaling import explained_variance

logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)

PATIENCE = 25
TOLERANCE = 1e-3


@dataclass(frozen=True)
class Fusion:
    network: FusionNetwork
    architecture: dict[str, Any]
    losses: list[float]
    explained_variance: float

    def channels(self, scaled: np.ndarray) -> np.ndarray:
        """Fused channels, NaN in each period that the insurer did not report."""
        with torch.no_grad():
            fused = self.network(torch.as_tensor(scaled, dtype=torch.float32)).double().numpy()
        fused[np.isnan(scaled).all(axis=2)] = np.nan
        return fused


class _Shuffled:
    def __init__(self, ratios: torch.Tensor, size: int) -> None:
        self.ratios, self.size = ratios, size

    def __iter__(self) -> Iterator[torch.Tensor]:
        return iter(self.ratios[torch.randperm(len(self.ratios))].split(self.size))

    def __len__(self) -> int:
        return -(-len(self.ratios) // self.size)


class _Training(pl.LightningModule):
    def __init__(self, network: FusionNetwork, rate: float) -> None:
        super().__init__()
        self.network, self.rate = network, rate
        self.losses: list[float] = []
        self.squares = self.cells = 0.0

    def training_step(self, ratios: torch.Tensor) -> torch.Tensor:
        observed = ~ratios.isnan()
        squares = ((self.network.reconstruct(ratios) - ratios.nan_to_num()) * observed).square().sum()
        self.squares += squares.item()
        self.cells += observed.sum().item()
        return squares / observed.sum()

    def on_train_epoch_end(self) -> None:
        self.losses.append(self.squares / self.cells)
        self.squares = self.cells = 0.0
        if len(self.losses) > PATIENCE:
            self.trainer.should_stop = min(self.losses[-PATIENCE:]) > (1 - TOLERANCE) * min(self.losses[:-PATIENCE])

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=self.rate)


def fuse(
    scaled: np.ndarray,
    health: np.ndarray,
    *,
    units: int,
    width: int,
    decoder: bool,
    peepholes: bool,
    epochs: int,
    batch_size: int,
    learning_rate: float,
    seed: int,
) -> Fusion:
    """Train until the masked loss stops falling, or for `epochs`. `health` is +1 where a higher ratio is better."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)  # sums then add up in one order, on any machine
    ratios = torch.as_tensor(scaled, dtype=torch.float32)
    architecture: dict[str, Any] = {
        "ratios": scaled.shape[2],
        "units": units,
        "width": min(width, scaled.shape[2]) if decoder else 1,
        "decoder": decoder,
        "peepholes": peepholes,
    }
    network = FusionNetwork(**architecture)
    training = _Training(network, learning_rate)
    pl.Trainer(max_epochs=epochs, accelerator="cpu", devices=1, barebones=True).fit(
        training, _Shuffled(ratios, batch_size)
    )
    network.orient(ratios, torch.as_tensor(health, dtype=torch.float32))
    with torch.no_grad():
        kept = explained_variance(scaled, network.reconstruct(ratios).numpy())
    return Fusion(network, architecture, training.losses, kept)
