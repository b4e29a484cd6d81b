import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from ml.seeing.crops import Crop
from ml.seeing.dark import decode_dark


@given(st.floats(0, 31), st.floats(0, 23), st.floats(0.8, 3), st.floats(0.8, 3))
def test_exact_for_a_gaussian_even_at_the_border(x, y, width, height):
    rows, columns = np.mgrid[:24, :32]
    logs = (
        -(((columns - x) / width) ** 2)
        - ((rows - y) / height) ** 2
        + 0.1 * (columns - x) * (rows - y) / width / height
    )
    np.testing.assert_allclose(
        decode_dark(logs[None, None], stride=4)[0, 0], [4 * x + 1.5, 4 * y + 1.5], atol=1e-6
    )


def test_a_flat_or_ridged_map_gives_its_highest_cell():
    maps = np.zeros((1, 2, 8, 8))
    maps[0, 1, 3] = 1
    assert decode_dark(maps, stride=1).tolist() == [[[0, 0], [0, 3]]]


@given(st.floats(0, 6.3), st.floats(20, 300), st.booleans())
def test_a_crop_shows_a_point_where_it_says(angle, size, mirrored):
    picture = np.zeros((400, 400, 3), np.uint8)
    picture[202:207, 195:200] = 255
    crop = Crop(np.array([200.0, 200]), size, np.array([np.cos(angle), np.sin(angle)]), mirrored)
    light = crop.cut(picture)[..., 0].astype(float)
    rows, columns = np.indices(light.shape)
    seen = np.array([[np.average(columns, weights=light), np.average(rows, weights=light), 0]])
    np.testing.assert_allclose(crop.to_picture(seen, side=len(light)), [[197, 204, 0]], atol=0.4)
    np.testing.assert_allclose(
        crop.to_crop(crop.to_picture(seen, side=len(light))), seen, atol=1e-6
    )
