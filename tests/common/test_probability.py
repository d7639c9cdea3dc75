import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from gaokao_qa.common.probability import calibration_error, fit_conditional_logit


def test_calibration_error_weighs_each_bins_gap():
    assert calibration_error([1.0, 0.9, 0.25, 0.25], [True, False, True, False]) == pytest.approx((0.9 + 0.5) / 4)


def test_a_conditional_logit_of_two_choices_is_logistic_regression():
    rng = np.random.default_rng(0)
    choices = rng.normal(size=(200, 2, 3))
    gaps = choices[:, 0] - choices[:, 1]
    first = gaps @ [1, -1, 0] + rng.logistic(size=200) > 0
    expected = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-8).fit(gaps, first).coef_[0]
    assert fit_conditional_logit(choices, np.c_[first, ~first], np.zeros(3), 2) == pytest.approx(expected, abs=1e-3)


def test_a_case_whose_choices_are_all_right_leaves_the_prior():
    weights = fit_conditional_logit([np.eye(2) * 1000], [np.array([True, True])], np.array([1.0, 2.0]), 1)
    assert weights == pytest.approx([1, 2])
