"""The LSTM that fuses several ratios into a few channels."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn


class PeepholeLSTM(nn.LSTM):
    """An LSTM whose gates also see the cell state, as in the clustering paper's equations."""

    def __init__(self, inputs: int, units: int, batch_first: bool) -> None:
        super().__init__(inputs, units, batch_first=batch_first)
        self.peepholes = nn.Parameter(torch.empty(3, units).uniform_(-0.1, 0.1))

    def forward(self, inputs: Tensor) -> tuple[Tensor, None]:
        hidden = cell = inputs.new_zeros(len(inputs), self.hidden_size)
        outputs = []
        for step in (inputs @ self.weight_ih_l0.T + self.bias_ih_l0 + self.bias_hh_l0).unbind(1):
            admit, forget, candidate, emit = (step + hidden @ self.weight_hh_l0.T).chunk(4, dim=1)
            kept = torch.sigmoid(forget + self.peepholes[0] * cell) * cell
            cell = kept + torch.sigmoid(admit + self.peepholes[1] * cell) * torch.tanh(candidate)
            hidden = torch.sigmoid(emit + self.peepholes[2] * cell) * torch.tanh(cell)
            outputs.append(hidden)
        return torch.stack(outputs, dim=1), None


class FusionNetwork(nn.Module):
    """Maps scaled ratios (insurers, periods, ratios) to fused channels (insurers, periods, width)."""

    def __init__(self, ratios: int, units: int, width: int, decoder: bool, peepholes: bool) -> None:
        super().__init__()
        # With a decoder the network is told which cells are missing, so it need not read them as average.
        inputs = 2 * ratios if decoder else ratios
        self.lstm = (PeepholeLSTM if peepholes else nn.LSTM)(inputs, units, batch_first=True)
        self.dense = nn.Linear(units, width)
        self.decoder = nn.Linear(width, ratios) if decoder else None
        nn.init.xavier_uniform_(self.lstm.weight_ih_l0)
        nn.init.orthogonal_(self.lstm.weight_hh_l0)
        nn.init.xavier_uniform_(self.dense.weight)
        for bias in (self.lstm.bias_ih_l0, self.lstm.bias_hh_l0, self.dense.bias):
            nn.init.zeros_(bias)
        if not decoder:
            nn.init.ones_(self.lstm.bias_ih_l0[units : 2 * units])  # the forget gate starts open, as in Keras
        self.register_buffer("axes", torch.eye(width))
        self.register_buffer("offset", torch.zeros(width))

    def encode(self, ratios: Tensor) -> Tensor:
        if self.decoder is None:
            return torch.tanh(self.dense(self.lstm(ratios.nan_to_num())[0]))
        return self.dense(self.lstm(torch.cat([ratios.nan_to_num(), ratios.isnan().float()], dim=2))[0])

    def reconstruct(self, ratios: Tensor) -> Tensor:
        """Without a decoder, the one channel stands for every ratio."""
        code = self.encode(ratios)
        return code.expand_as(ratios) if self.decoder is None else self.decoder(code)

    def forward(self, ratios: Tensor) -> Tensor:
        return (self.encode(ratios) - self.offset) @ self.axes

    @torch.no_grad()
    def orient(self, ratios: Tensor, health: Tensor) -> None:
        """Rotate the channels onto the principal axes of the decoded ratios, each with health upward.

        Training leaves the channels stretched and turned at random. After this, a distance between
        channels is a distance between reconstructed ratios, whatever the seed.
        """
        if self.decoder is None:
            return
        code = self.encode(ratios)[~ratios.isnan().all(dim=2)]
        self.offset.copy_(code.mean(dim=0))
        loadings = self.decoder.weight.T
        principal = torch.linalg.svd((code - self.offset) @ loadings, full_matrices=False)[2][: code.shape[1]]
        signs = torch.where(principal @ health < 0, -1.0, 1.0)
        self.axes.copy_(loadings @ principal.T * signs)


def fuse_with_saved(architecture: dict[str, Any], weights: dict[str, np.ndarray], ratios: np.ndarray) -> np.ndarray:
    network = FusionNetwork(**architecture)
    network.load_state_dict({name: torch.as_tensor(weights[name]) for name in network.state_dict()})
    return network(torch.as_tensor(ratios, dtype=torch.float32)).detach().numpy()
