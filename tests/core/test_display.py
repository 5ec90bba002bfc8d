"""What a fit looks like."""

import numpy as np

import linreg_teach as lt


def test_text(six):
    assert repr(lt.ols("y ~ x", six)).splitlines() == [
        "Least squares fit of y (n = 6, p = 2)",
        "",
        "              estimate        se      t   p_value",
        "(Intercept)  -0.020000   0.16653  -0.12    0.9102",
        "x               2.0200  0.042762  47.24  < 0.0001",
        "",
        "σ̂ = 0.17889 on 4 df",
        "R² = 0.9982, adjusted 0.9978",
        "F(1, 4) = 2231.47, p-value < 0.0001",
    ]


def test_names_stay_text_in_html(six):
    table = six.set_axis(["<b>x</b>", "<i>z", "<u>y"], axis=1).assign(**{"<i>z": 0})
    html = lt.ols(table.iloc[:, :2], table["<u>y"], singular="drop")._repr_html_()
    assert "&lt;b&gt;x" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<u>"))


def test_rounding_error_is_not_printed():
    x = np.array([-0.3, -0.1, 0.1, 0.3])
    for order in [0, 1, 2, 3], [2, 0, 3, 1], [3, 2, 1, 0]:
        for y in x**2 * 7, x / 3:
            text = repr(lt.ols(x[order] + 0.7, y[order] + 0.7 / 3))
            assert "e-" not in text
            assert "-0.00" not in text


def test_a_batch_prints_a_summary():
    assert "3 responses" in repr(lt.ols_many([1, 2, 4], np.eye(3)))
