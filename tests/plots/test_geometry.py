"""Drawings of vectors are to scale, and mark only true right angles."""

import numpy as np
import pytest
from matplotlib.figure import Figure

from linreg_teach.errors import LinregError
from linreg_teach.plots.geometry import Scene, coordinates


def test_coordinates_keep_lengths_and_angles():
    vectors = np.random.default_rng(0).normal(size=(3, 40))
    small = coordinates(*vectors)
    assert small @ small.T == pytest.approx(vectors @ vectors.T)
    assert small[1, 2] == 0 < small[2, 2]


def test_the_camera_does_not_distort():
    camera = Scene(Figure().subplots(), elevation=35, turn=50).on_page(np.eye(3))
    assert camera.T @ camera == pytest.approx(np.eye(2))
    assert camera[2, 0] == 0 < camera[2, 1]


def test_only_a_right_angle_gets_the_mark():
    scene = Scene(Figure().subplots())
    scene.right_angle([1, 1], [3, 1], [1, 5], size=0.5)
    assert scene.ax.lines[0].get_xydata().tolist() == [[1.5, 1], [1.5, 1.5], [1, 1.5]]
    with pytest.raises(LinregError, match="45 degrees"):
        scene.right_angle([0, 0, 0], [1, 0, 0], [1, 1, 0])
