"""The book's colours and its one figure style."""

from pathlib import Path

import matplotlib as mpl
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.rcsetup import cycler

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE = "#0072B2"  # what the model fits
RED = "#D55E00"  # what it leaves over, or what goes wrong
GREEN = "#009E73"  # the truth, in a simulation
ORANGE = "#E69F00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
BLACK = "#222222"  # the data
GREY = "#767676"


def book_style() -> None:
    """Draw figures and print arrays as the book does, from here on."""
    matplotlib.style.use(Path(__file__).with_name("book.mplstyle"))
    mpl.rcParams["axes.prop_cycle"] = cycler(color=[BLUE, RED, GREEN, ORANGE, PURPLE, SKY])
    np.set_printoptions(precision=3, suppress=True, legacy="1.25")
    pd.set_option("display.precision", 3)
