"""Plots of a fit, and the tools that the book's figures are drawn with.

A plot draws on the axes that it is given, or on new ones, and returns them::

    ax = lt.plots.residuals_vs_fitted(fit, kind="studentized")
    ax.set_title("The funnel")
"""

from linreg_teach.plots.estimates import added_variable, confidence_ellipse, fit_with_bands
from linreg_teach.plots.figure import show, slider
from linreg_teach.plots.geometry import Scene, coordinates
from linreg_teach.plots.residuals import (
    diagnostic_panel,
    normal_qq,
    residuals_vs_fitted,
    residuals_vs_leverage,
    residuals_vs_order,
    residuals_vs_predictor,
    scale_location,
)
from linreg_teach.plots.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY, book_style

__all__ = [
    "BLACK",
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PURPLE",
    "RED",
    "SKY",
    "Scene",
    "added_variable",
    "book_style",
    "confidence_ellipse",
    "coordinates",
    "diagnostic_panel",
    "fit_with_bands",
    "normal_qq",
    "residuals_vs_fitted",
    "residuals_vs_leverage",
    "residuals_vs_order",
    "residuals_vs_predictor",
    "scale_location",
    "show",
    "slider",
]
