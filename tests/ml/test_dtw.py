import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ml.alignment.dtw import similarity, warp


def plain_recurrence(first, second):
    totals = np.full((len(first) + 1, len(second) + 1), np.inf)
    totals[0, 0] = 0
    for (i, j), distance in np.ndenumerate(cdist(first, second)):
        totals[i + 1, j + 1] = distance + min(totals[i, j], totals[i + 1, j], totals[i, j + 1])
    return totals[-1, -1]


@given(st.integers(1, 30), st.integers(1, 30), st.integers(0, 999))
def test_equals_the_plain_recurrence(rows, columns, seed):
    first, second = np.split(np.random.default_rng(seed).normal(size=(rows + columns, 3)), [rows])
    warping = warp(first, second)
    assert warping.cost == pytest.approx(plain_recurrence(first, second))
    assert cdist(first, second)[tuple(warping.path.T)].sum() == pytest.approx(warping.cost)


@pytest.mark.parametrize("is_guided", [False, True])
def test_the_band_loses_nothing_on_a_long_take(is_guided):
    rng = np.random.default_rng(1)
    second = gaussian_filter1d(rng.normal(size=(450, 4)), 3, axis=0)
    places = np.linspace(0, 1, 601) ** 1.4 * 449
    first = second[places.round().astype(int)] + rng.normal(0, 0.02, (601, 4))
    warping = warp(first, second, guide=places + 4 if is_guided else None)
    assert warping.cost == pytest.approx(plain_recurrence(first, second))


@given(st.lists(st.floats(-50, 150), min_size=1, max_size=40))
def test_any_guide_gives_a_whole_path(guide):
    path = warp(np.zeros((len(guide), 1)), np.ones((100, 1)), guide=np.array(guide)).path
    assert path[[0, -1]].tolist() == [[0, 0], [len(guide) - 1, 99]]


def test_the_papers_similarity():
    assert similarity(warp(np.zeros((5, 2)), np.full((5, 2), [3, 4])).distance) == pytest.approx(
        1 / 6
    )
