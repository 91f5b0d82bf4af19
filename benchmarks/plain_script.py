"""The clustering paper as one plain script: no checks, no orchestration and no tracking.

Usage: plain_script.py FOLDER_OF_THE_KENYAN_STUDY OUTPUT_FOLDER
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytorch_lightning as pl
import torch
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import silhouette_score
from tslearn.clustering import TimeSeriesKMeans
from tslearn.metrics import cdist_dtw

source, out = map(Path, sys.argv[1:])
sheets = pd.read_excel(source / "Medical_quarterly.xls", sheet_name=None, header=None, engine="calamine")
periods = pd.read_excel(source / "quarterly_labels.xls", header=None, engine="calamine")[0]
names = pd.read_csv(source / "register.csv").query("kind == 'insurer'")["insurer"].tolist()
filed = np.array([sheets[name].to_numpy(float) for name in names]).transpose(2, 0, 1)
(premium, paid, incurred), profit = filed[:3].clip(0), filed[3]
expenses = (premium - incurred - profit).clip(0)
formulas = {
    "market_share": (premium, np.broadcast_to(premium.sum(axis=0), premium.shape), np.inf),
    "claims_paid_ratio": (paid, premium, 500),
    "loss_ratio": (incurred, premium, 500),
    "underwriting_profit_ratio": (profit, premium, 300),
    "expense_ratio": (expenses, premium, 800),
    "combined_ratio": (incurred + expenses, premium, 800),
    "claims_payout_ratio": (paid, incurred, 500),
}
ratios = np.stack(
    [np.minimum(100 * np.divide(a, b, np.zeros_like(a), where=b > 0), cap) for a, b, cap in formulas.values()], axis=2
)
index = pd.MultiIndex.from_product([names, periods], names=["insurer", "period"])
pd.DataFrame(ratios.reshape(-1, 7), index, list(formulas)).to_csv(out / "ratios.csv")
deviation = ratios.std(axis=1, keepdims=True)
scaled = torch.tensor(
    (ratios - ratios.mean(axis=1, keepdims=True)) / np.where(deviation > 0, deviation, 1), dtype=torch.float32
)


class Fusion(pl.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.lstm, self.dense, self.losses = torch.nn.LSTM(7, 64, batch_first=True), torch.nn.Linear(64, 1), []

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return torch.tanh(self.dense(self.lstm(batch)[0]))

    def training_step(self, batch: torch.Tensor) -> torch.Tensor:
        loss = ((self(batch) - batch) ** 2).mean()
        self.losses.append(loss.item())
        return loss

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters())


torch.manual_seed(0)
model = Fusion()
pl.Trainer(max_epochs=12, barebones=True).fit(model, torch.utils.data.DataLoader(scaled, 16, shuffle=True))
fused = model(scaled).detach().double().numpy()
matrix = cdist_dtw(fused)
order = leaves_list(linkage(squareform(matrix, checks=False), "complete"))
fits = {k: TimeSeriesKMeans(k, metric="dtw", n_init=10, random_state=0).fit(fused) for k in range(2, 13)}

for axes, name, values in zip(plt.subplots(3, 3, figsize=(10, 7))[1].flat, formulas, ratios.T, strict=False):
    axes.plot(values, linewidth=0.7)
    axes.set_title(name)
plt.savefig(out / "ratios.png")
heat, curve = plt.subplots(1, 2, figsize=(10, 5.4))[1]
plt.colorbar(heat.imshow(fused[:, :, 0], aspect="auto"))
heat.set_yticks(range(len(names)), names)
curve.plot(model.losses)
plt.savefig(out / "fused.png")
for axes, rows in zip(plt.subplots(1, 2, figsize=(10, 4.6))[1], (np.arange(len(names)), order), strict=True):
    plt.colorbar(axes.imshow(matrix[np.ix_(rows, rows)]))
    axes.set_yticks(range(len(names)), np.array(names)[rows])
plt.savefig(out / "dtw.png")
left, right = plt.subplots(1, 2, figsize=(10, 3))[1]
left.plot(list(fits), [silhouette_score(matrix, fit.labels_, metric="precomputed") for fit in fits.values()])
right.plot(list(fits), [fit.inertia_ for fit in fits.values()])
plt.savefig(out / "sweep.png")
for group, axes in enumerate(plt.subplots(2, 2, figsize=(10, 6.2))[1].flat):
    axes.plot(fused[fits[4].labels_ == group, :, 0].T)
    axes.plot(fits[4].cluster_centers_[group], color="black")
plt.savefig(out / "clusters.png")
pictures = "".join(f'<img src="{path.name}">' for path in out.glob("*.png"))
(out / "report.html").write_text(pictures + pd.DataFrame({"insurer": names, "group": fits[4].labels_}).to_html())
