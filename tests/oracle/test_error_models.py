"""GLS, the tests of the errors, Box–Cox and the bootstrap against what error_models.R stored."""

import json
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import linreg_teach as lt
from linreg_teach.resampling import resampled_coef

LINES = Path(__file__).with_name("error_models.jsonl").read_text(encoding="utf-8").splitlines()
ANSWERS = {answer["id"]: SimpleNamespace(**answer) for answer in map(json.loads, LINES)}


def models(having=lambda r: True):
    chosen = [r for r in ANSWERS.values() if having(r)]
    assert chosen
    return pytest.mark.parametrize("r", chosen, ids=lambda r: r.id)


@cache
def fitted(model_id):
    r = ANSWERS[model_id]
    data = lt.datasets.load(r.data).dropna().head(r.rows)
    return lt.ols(r.formula, data, weights=r.weights and data.eval(r.weights)), data


@models()
def test_generalised_least_squares(r):
    fit, _ = fitted(r.id)
    i = np.arange(fit.n)
    blocks = 0.6 * np.eye(fit.n) + 0.4 * (i // 4 == i[:, None] // 4)
    for ours, theirs in [
        (lt.gls(fit, rho=0.7), r.ar1),
        (lt.gls(fit, 0.7 ** abs(i - i[:, None])), r.ar1),
        (lt.gls(fit, blocks), r.blocks),
    ]:
        for name in ("coef", "se", "sigma"):
            assert_allclose(getattr(ours, name), theirs[name], rtol=1e-9)
        assert_allclose(ours.cov[-1], theirs["cov_last_row"], rtol=1e-9)
        assert_allclose(ours.residuals[:3], theirs["residuals"], rtol=1e-9)
    assert_allclose(lt.gls(fit, rho=0.7).whitened_residuals[:3], r.ar1["whitened"], rtol=1e-9)


@models()
def test_breusch_pagan(r):
    fit, data = fitted(r.id)
    assert_allclose(lt.breusch_pagan(fit, data[r.z]), list(r.bp_z.values()), rtol=1e-9)
    if r.bp_own:
        assert_allclose(lt.breusch_pagan(fit), list(r.bp_own.values()), rtol=1e-9)


@models()
@pytest.mark.parametrize("alternative", ["positive", "negative", "two-sided"])
def test_durbin_watson(r, alternative):
    fit, _ = fitted(r.id)
    test = lt.durbin_watson(fit, alternative)
    assert_allclose(test.statistic, r.dw, rtol=1e-9)
    assert_allclose(test.p_value, r.dw_p[alternative], rtol=1e-9, atol=1e-9 * (fit.n < 100))


@models(lambda r: r.box_cox)
def test_box_cox(r):
    fit, theirs = fitted(r.id)[0], r.box_cox
    profile, best = lt.box_cox_profile(fit, theirs["powers"]), lt.box_cox(fit, 0.9)
    assert_allclose(profile, theirs["profile"], rtol=1e-9)
    assert_allclose([best.power, *best.interval], [theirs["power"], *theirs["interval"]], atol=1e-6)
    if "mass" in theirs:
        assert_allclose(np.diff(profile), np.diff(theirs["mass"]), atol=1e-8)
        assert_allclose(best.power, theirs["car"], atol=1e-3)  # car stops its search early


@models()
@pytest.mark.parametrize("kind", ["pairs", "residual"])
def test_one_resample(r, kind):
    ours = resampled_coef(fitted(r.id)[0], kind, np.array([r.bootstrap["picks"]]))
    assert_allclose(ours[0], r.bootstrap[kind], rtol=1e-9)


@models(lambda r: r.bootstrap["se"] and r.id != "longley")  # its resamples have wild tails
def test_bootstrap_errors(r):
    """Both sides draw 20,000 resamples, so they may differ by five Monte Carlo errors."""
    ours = lt.bootstrap(fitted(r.id)[0], reps=20_000, seed=0)
    kurtosis = (((ours.coef - ours.coef.mean(axis=0)) / ours.se) ** 4).mean(axis=0)
    error = np.sqrt(2 * (kurtosis - 1) / (4 * 20_000))
    assert (abs(ours.se / r.bootstrap["se"] - 1) < 5 * error).all()
