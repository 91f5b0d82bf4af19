import numpy as np
from sklearn.ensemble import ExtraTreesRegressor

from ml.solvency import trees

RANDOM = np.random.default_rng(0)
RANKS = RANDOM.random((1500, 6))
EDGES = np.array([-0.5, 0, 0.5, 1, 1.5])
OUTCOME = RANKS[:, 0] + RANDOM.normal(size=1500) * RANKS[:, 1]
BAND = np.searchsorted(EDGES, OUTCOME)


def test_the_chances_are_scikit_learns_to_within_its_own_noise():
    def theirs(seed):
        forest = ExtraTreesRegressor(200, min_samples_leaf=15, max_features=0.5, random_state=seed)
        return forest.fit(RANKS, OUTCOME[:, None] <= EDGES).predict(new)

    new = np.random.default_rng(1).random((500, 6))
    ours, reference = trees.chances(trees.grow(RANKS, BAND, len(EDGES), 200, 15, 0), new), theirs(0)
    assert np.abs(ours - reference).mean() < 1.2 * np.abs(theirs(1) - reference).mean()


def test_a_seed_gives_one_forest():
    first, again, other = (trees.chances(trees.grow(RANKS, BAND, len(EDGES), 5, 15, seed), RANKS) for seed in (3, 3, 4))
    assert (first == again).all() and (first != other).any()


def test_with_nothing_to_split_on_the_chances_are_the_markets():
    for ranks, leaf in ((np.full((1500, 1), 0.5), 15), (RANKS, 751)):
        found = trees.chances(trees.grow(ranks, BAND, len(EDGES), 3, leaf, 0), ranks[:1])
        np.testing.assert_allclose(found[0], (OUTCOME[:, None] <= EDGES).mean(axis=0), rtol=1e-6)
