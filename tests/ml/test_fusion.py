import numpy as np
import pytest
import torch

from ml.peers.fusion import fuse
from ml.peers.network import PeepholeLSTM
from ml.peers.scaling import pca_explained_variance, scale


@pytest.mark.parametrize("peepholes", [False, True])
def test_the_first_channel_rises_with_health_and_gaps_stay_gaps(peepholes):
    random = np.random.default_rng(0)
    health = random.normal(size=(30, 1, 1)) + 0.2 * random.normal(size=(30, 8, 1))
    direction = np.array([-1, -1, 1])
    panel = health * direction + 0.1 * random.normal(size=(30, 8, 3))
    panel[:5, 2], panel[5:10, :, 0] = np.nan, np.nan
    scaled = scale(panel, "robust")
    shape = {"units": 8, "width": 2, "decoder": True, "epochs": 200, "batch_size": 64, "learning_rate": 0.03}
    model = fuse(scaled, direction, peepholes=peepholes, seed=0, **shape)
    channels = model.channels(scaled)
    assert np.isnan(channels[:5, 2]).all()
    assert np.corrcoef(np.nanmean(channels[:, :, 0], axis=1), health.mean(axis=(1, 2)))[0, 1] > 0.95
    assert model.explained_variance > pca_explained_variance(scaled, 2) - 0.02


def test_closed_peepholes_are_a_plain_lstm():
    peeping, plain = PeepholeLSTM(3, 5, batch_first=True), torch.nn.LSTM(3, 5, batch_first=True)
    peeping.load_state_dict(plain.state_dict() | {"peepholes": torch.zeros(3, 5)})
    inputs = torch.randn(2, 6, 3)
    assert torch.allclose(peeping(inputs)[0], plain(inputs)[0], atol=1e-6)
