import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_score
from tslearn.barycenters import dtw_barycenter_averaging_petitjean
from tslearn.metrics import cdist_dtw

from ml import NotEnoughData
from ml.peers import clustering, dtw


def walks(count, periods, channels, ragged=False):
    random = np.random.default_rng(count)
    series = random.normal(size=(count, periods, channels)).cumsum(axis=1)
    for row in series if ragged else ():
        row[random.integers(1, periods + 1) :] = np.nan
    return series


@pytest.mark.parametrize(
    ("count", "channels", "ragged"), [(2, 1, False), (70, 1, False), (130, 2, True), (65, 3, True)]
)
def test_the_matrix_equals_tslearns(count, channels, ragged):
    series = walks(count, 13, channels, ragged)
    np.testing.assert_allclose(dtw.dtw_matrix(series), cdist_dtw(series), atol=1e-9)


def test_the_barycentre_equals_tslearns():
    series, start = walks(70, 12, 2, ragged=True), walks(1, 12, 2)[0]
    expected = dtw_barycenter_averaging_petitjean(series, init_barycenter=start.copy())
    np.testing.assert_allclose(dtw.barycentre(series, start), expected, atol=1e-9)


def test_gaps_are_skipped_and_short_histories_look_no_closer():
    series = np.zeros((4, 12, 1))
    series[[1, 3]] = 1
    series[2:, [0, 1, 5, 6]] = np.nan
    matrix = dtw.dtw_matrix(dtw.close_gaps(series), per_period=True)
    assert matrix[0, 2] == 0
    assert matrix[2, 3] == pytest.approx(matrix[0, 1])


def test_the_silhouette_equals_scikit_learns():
    matrix, labels = dtw.dtw_matrix(walks(30, 8, 1)), np.r_[np.arange(29) % 3, 3]
    assert clustering.silhouette(matrix, labels) == pytest.approx(
        silhouette_score(matrix, labels, metric="precomputed")
    )


def cluster(series, k=0):
    return clustering.cluster(series, dtw.dtw_matrix(series), k=k, max_k=8, restarts=1, lone_groups=False, seed=0)


def test_a_lone_outlier_is_not_a_group():
    truth = np.arange(24) % 3
    series = 0.1 * walks(25, 10, 1) + np.r_[3 * truth, 60][:, None, None]
    labels = cluster(series).labels
    assert labels[-1] == clustering.OUTLIER
    assert adjusted_rand_score(truth, labels[:-1]) == 1


def test_identical_trajectories_give_a_reason():
    with pytest.raises(NotEnoughData, match="distinct groups"):
        cluster(np.ones((9, 5, 1)))
