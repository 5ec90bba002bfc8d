"""The simulation checks raise false alarms at their stated level, and catch real mistakes."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

from linreg_teach.errors import LinregError
from linreg_teach.verify import (
    CheckFailed,
    TwinSurvived,
    check_covariance,
    check_distribution,
    check_independent,
    check_mean,
    check_normal,
    check_rate,
    generator,
    report,
)

N = 2000
COV = np.array([[2.0, 1.0], [1.0, 1.0]])
CENTRING = np.eye(3) - 1 / 3
T3, NORMAL = stats.t(3), stats.norm()


def correlated(rng, n=N):
    return rng.normal(size=(n, 2)) @ np.linalg.cholesky(COV).T


TRUE = {
    "distribution": lambda r, **k: check_distribution(r.standard_t(3, N), T3, **k),
    "normal": lambda r, **k: check_normal(correlated(r), 0, COV, **k),
    "singular": lambda r, **k: check_normal(r.normal(size=(N, 3)) @ CENTRING, 0, CENTRING, **k),
    "skewed mean": lambda r, **k: check_mean(r.chisquare(1, N), 1, **k),
    "vector mean": lambda r, **k: check_mean(r.exponential(size=(N, 4)), 1, **k),
    "bounded mean": lambda r, **k: check_mean(r.chisquare(1, N), 1, relation=">=", **k),
    "covariance": lambda r, **k: check_covariance(correlated(r), COV, **k),
    "skewed variance": lambda r, **k: check_covariance(r.exponential(size=10 * N), 1, **k),
    "variance of signs": lambda r, **k: check_covariance(r.choice([-1, 1], N), 1, **k),
    "rate": lambda r, **k: check_rate(r.random(N) < 0.95, 0.95, **k),
    "bounded rate": lambda r, **k: check_rate(r.random(N) < 0.05, 0.05, relation="<=", **k),
    "independent": lambda r, **k: check_independent(r.normal(size=N), r.chisquare(1, N), **k),
    "ties": lambda r, **k: check_independent(r.random(N) < 0.3, r.poisson(2, N), **k),
}
# These are exact or nearly so, and must also raise as many alarms as their level says.
SHARP = {"distribution", "skewed mean", "vector mean", "bounded mean", "independent", "ties"}


def scale_mixture(rng, n):
    """Two uncorrelated variables that share a scale."""
    return (rng.normal(size=(n, 2)) * rng.choice([0.5, 2], (n, 1))).T


def normal_margins(rng, n):
    """Normal entries with covariance I that are not jointly normal."""
    z = rng.normal(size=n)
    return np.column_stack([z, z * rng.choice([-1, 1], n)])


FALSE = {
    "t for normal": lambda r: check_distribution(r.standard_t(3, 12_000), NORMAL),
    "one df too many": lambda r: check_distribution(r.chisquare(3, N), stats.chi2(4)),
    "normal margins only": lambda r: check_normal(normal_margins(r, N), 0, np.eye(2)),
    "correlation ignored": lambda r: check_normal(correlated(r), 0, np.diag(np.diag(COV))),
    "wrongly singular": lambda r: check_normal(r.normal(size=(N, 3)), 0, CENTRING),
    "n for n - p": lambda r: check_mean(r.chisquare(3, N) / 5, 1),
    "one entry off": lambda r: check_mean(r.normal([0, 0, 0.25], size=(N, 3)), 0),
    "missing inverse": lambda r: check_covariance(correlated(r), np.linalg.inv(COV)),
    "one tail for two": lambda r: check_rate(r.random(5000) < 0.90, 0.95),
    "above its bound": lambda r: check_rate(r.random(5000) < 0.10, 0.05, relation="<="),
    "not strictly below": lambda r: check_rate(r.random(N) < 0.95, 0.95, relation="<"),
    "one entry not above": lambda r: check_mean(r.normal([1, 0], size=(N, 2)), 0, relation=">"),
    "a square": lambda r: check_independent(z := r.normal(size=N), z**2),
    "a shared scale": lambda r: check_independent(*scale_mixture(r, 5000)),
}


def failures(experiment, name, runs, **options):
    rng = generator(name)
    count = 0
    for _ in range(runs):
        try:
            experiment(rng, **options)
        except CheckFailed:
            count += 1
    return count


@pytest.mark.parametrize("name", TRUE)
def test_false_alarms_match_the_level(name):
    runs, level = 400, 0.1
    alarms = failures(TRUE[name], name, runs, level=level)
    assert alarms <= stats.binom.isf(1e-6, runs, level)
    if name in SHARP:
        assert alarms >= stats.binom.ppf(1e-6, runs, level)
    assert failures(TRUE[name], name, 20) == 0


@pytest.mark.parametrize("side", ["<=", ">="])
def test_the_level_of_a_skewed_mean_holds_in_the_far_tail(side):
    # Draws with skewness 6: without the correction, one tail raises several times too many alarms.
    runs, level = 12_000, 0.002
    experiment = lambda r: check_mean(
        r.exponential(size=1000) * (r.random(1000) < 0.12), 0.12, relation=side, level=level
    )
    assert failures(experiment, "tail", runs) <= stats.binom.isf(1e-6, runs, level)


@pytest.mark.parametrize("name", FALSE)
def test_mistakes_are_caught_every_time(name):
    assert failures(FALSE[name], name, 40) == 40


@pytest.mark.parametrize("relation", ["=", "<=", ">="])
def test_a_tail_includes_the_count_that_was_seen(relation):
    # Otherwise an event that is certain, or impossible, is called too frequent or too rare.
    check_rate(np.ones(N, bool), 1, relation=relation)
    check_rate(np.zeros(N, bool), 0, relation=relation)


@pytest.mark.parametrize(("standard_errors", "decisive"), [(7, False), (12, True)])
def test_a_twin_that_another_seed_might_miss_is_marked(monkeypatch, standard_errors, decisive):
    outputs = []
    monkeypatch.setattr(report, "publish", outputs.append)
    check_mean(np.resize([-1, 1], N), 0, wrong=standard_errors / N**0.5)
    assert outputs[0][report.CHECK_MIME]["decisive"] is decisive


def test_a_failure_names_the_claim_and_the_numbers():
    with pytest.raises(CheckFailed, match=r"'unbiased'.*mean is 0\.[56].*stated 1"):
        check_mean(generator("x").chisquare(3, N) / 5, 1, wrong=2, claim="unbiased")


def test_twins_may_be_values_or_draws(capsys):
    rng = generator("twins")
    z = rng.normal(size=20_000)
    check_mean(z, 0, wrong=1)
    check_mean(z, 0, wrong=z + 1)
    check_mean(z + 1, 0, relation=">", wrong=z)
    check_covariance(z, 2, relation="<", wrong=0.5)
    check_distribution(z, NORMAL, wrong=T3)
    check_distribution(z, NORMAL, wrong=2 * z)
    check_normal(correlated(rng), 0, COV, wrong=(1, COV))
    check_normal(correlated(rng), 0, COV, wrong=2 * correlated(rng))
    assert capsys.readouterr().out.count("wrong twin rejected") == 8


@pytest.mark.parametrize(
    "check",
    [
        lambda z: check_mean(z, 0, wrong=1e-4),
        lambda z: check_mean(z + 1, 0, relation=">", wrong=z + 2),
        lambda z: check_distribution(z, NORMAL, wrong=stats.t(200)),
        lambda z: check_rate(z > 0, 0.5, wrong=0.501),
        lambda z: check_independent(z, np.roll(z, 1), wrong=(z, np.roll(z, 2))),
    ],
)
def test_a_twin_that_cannot_be_told_apart_fails_the_check(check):
    with pytest.raises(TwinSurvived):
        check(generator("weak").normal(size=N))


def test_entries_that_are_zero_but_for_rounding_raise_no_alarm(capsys):
    e = generator("rounding").normal(size=(N, 3)) @ CENTRING
    draws = np.column_stack([e[:, 0], e.sum(axis=1)])
    check_mean(draws, 0, wrong=[0, 1e-6])
    check_covariance(draws, np.diag([2 / 3, 0]), wrong=np.diag([2 / 3, 1e-6]))
    assert capsys.readouterr().out.count("Supported") == 2


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda z: check_mean(z[:10], 0), "at least 1,000"),
        (lambda z: check_mean(z * np.nan, 0), "finite"),
        (lambda z: check_mean(z, np.nan), "finite"),
        (lambda z: check_mean(z, [0, 0]), "shape"),
        (lambda z: check_mean(z, 0, relation="=="), "relation"),
        (lambda z: check_mean(z, 0, level=0), "level"),
        (lambda z: check_mean(z, 0, claim="lonely"), "no wrong twin"),
        (lambda z: check_rate(z, 0.5), "True or False"),
        (lambda z: check_rate(z > 0, 50), "between 0 and 1"),
        (lambda z: check_distribution(z, stats.poisson(2)), "continuous"),
        (lambda z: check_distribution(z, stats.t(-1)), "parameters"),
        (lambda z: check_independent(z, z[1:]), "pairs"),
        (lambda z: check_independent(z, 0 * z), "never vary"),
    ],
)
def test_bad_input_is_refused(check, message):
    with pytest.raises(LinregError, match=message):
        check(generator("bad").normal(size=N))


def test_the_histogram_is_on_the_scale_of_the_density():
    ax = Figure().subplots()
    check_distribution(generator("picture").standard_t(3, 20_000), T3, wrong=NORMAL, ax=ax)
    heights, edges, _ = ax.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(0.99, abs=1e-3)
    x, y = ax.lines[0].get_data()
    assert y == pytest.approx(T3.pdf(x))


def test_the_environment_shifts_every_stream(monkeypatch):
    monkeypatch.delenv("LINREG_TEACH_SEED", raising=False)
    first = generator("a").random()
    assert first == generator("a").random() != generator("b").random()
    monkeypatch.setenv("LINREG_TEACH_SEED", "7")
    assert generator("a").random() != first
    monkeypatch.setenv("LINREG_TEACH_SEED", "seven")
    with pytest.raises(LinregError, match="whole number"):
        generator("a")
