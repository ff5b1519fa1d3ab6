"""Measures of one session, against values worked by hand or by a plain loop."""

from itertools import pairwise
from math import isnan
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.io import loadmat

from analysis.measures.blocks import block_measures
from analysis.measures.criterion import criterion_times
from analysis.measures.error_types import ERROR_TYPES
from analysis.measures.history import regression_weights, regressors
from analysis.measures.quality import attention, spans, timing_grade
from analysis.measures.switch_costs import by_hierarchy, cost_margins, costs_as_drawn, thirds
from analysis.simulation import simulate
from protocols.loading import bundled_names, load_protocol
from tests.support.outside_data import outside_file

EXP1 = load_protocol("collins2013-exp1")
NOISY = {"alpha": 3, "beta": 8, "epsilon": 0.15, "miss_rate": 0.05}


def looped_cost(block, role, value, only_correct):
    changed, stayed = [], []
    for before, trial in pairwise(block):
        answered = not isnan(before.correct) and not isnan(trial.correct)
        if trial.phase == "asymptote" and answered and (trial.correct or not only_correct):
            same = getattr(before, role) == getattr(trial, role)
            (stayed if same else changed).append(value(trial))
    return fmean(changed) - fmean(stayed)


def looped_accuracy(block, phase, contexts, first, stimuli=None):
    seen, outcomes = [], []
    for trial in block:
        if trial.phase == phase and trial.context in contexts:
            seen.append(shown := (trial.context, trial.stimulus))
            wanted = trial.stimulus in (stimuli or [trial.stimulus])
            if seen.count(shown) <= first and wanted and not isnan(trial.correct):
                outcomes.append(trial.correct)
    return fmean(outcomes)


def each_block(name, people=4):
    protocol = load_protocol(name)
    trials = simulate(protocol, "cts", people, seed=1, parameters=NOISY, cell=1)
    measures = block_measures(trials, protocol).set_index(["participant", "block"])
    assert len(measures) == people * protocol.blocks
    for key, block in trials.groupby(["participant", "block"]):
        yield list(block.itertuples()), measures.loc[key]


@pytest.mark.parametrize(("name", "stimuli"), [("exp1", None), ("exp2", ["S2"])])
def test_2013_measures_equal_a_plain_loop(name, stimuli):
    for block, row in each_block(f"collins2013-{name}"):
        old, new = (looped_accuracy(block, "test", [it], 5, stimuli) for it in ("C3", "C4"))
        assert row["transfer"] == pytest.approx(old - new)
        for role in ("context", "stimulus"):
            time = looped_cost(block, role, lambda it: it.response_time, only_correct=True)
            errors = looped_cost(block, role, lambda it: 1 - it.correct, only_correct=False)
            assert row[f"{role}_switch_cost"] == pytest.approx(time)
            assert row[f"{role}_error_cost"] == pytest.approx(errors)


def test_2016_transfer_equals_a_plain_loop():
    for block, row in each_block("collins2016-eeg"):
        for phase in "AB":
            shared, single = (looped_accuracy(block, phase, it, 8) for it in (["C0", "C1"], ["C2"]))
            assert row[f"transfer_in_{phase}"] == pytest.approx(shared - single)
        old, new = (looped_accuracy(block, "C", [it], 3) for it in ("C3", "C4"))
        assert row["transfer"] == pytest.approx(old - new)


@pytest.mark.parametrize("name", bundled_names())
def test_every_answer_of_every_design_is_correct_or_one_type_of_error(name):
    for block, row in each_block(name, people=1):
        assert row["accuracy"] + row[list(ERROR_TYPES)].sum() == pytest.approx(1)
        assert row["n_missed"] == sum(pd.isna(trial.action) for trial in block)


def test_a_session_cut_anywhere_has_only_the_measures_that_it_reached():
    trials = simulate(EXP1, "cts", seed=2, parameters=NOISY)
    whole = block_measures(trials, EXP1).iloc[0]
    needed = trials.query("phase == 'test' and presentation <= 5")["trial"].max()
    for kept in (1, 30, needed - 1):
        assert isnan(block_measures(trials[:kept], EXP1)["transfer"].iloc[0])
    assert block_measures(trials[:needed], EXP1)["transfer"].iloc[0] == whole["transfer"]
    assert isnan(block_measures(trials[:30], EXP1)["context_switch_cost"].iloc[0])


def played(protocol, outcomes):
    """The four inputs of `learning` in turn, all with one outcome in each round."""
    inputs = protocol.inputs(protocol.phases[0])
    rows = [(*shown, float(correct)) for correct in outcomes for shown in inputs]
    table = pd.DataFrame(rows, columns=["context", "stimulus", "correct"])
    return table.assign(participant="a", visit=1, block=1, phase="learning")


def test_time_to_criterion():
    def times(protocol, outcomes):
        return criterion_times(played(protocol, outcomes), protocol).iloc[0, -3:].tolist()

    assert times(EXP1, [0, 0, 0, 0] + [1] * 8) == [1, 48, 12]
    assert times(EXP1, [0, 1] * 15)[0] == 0
    assert isnan(times(EXP1, [0, 1] * 5)[0])  # cut off, which is not failing
    # An unbroken run counts to its first trial.
    assert times(load_protocol("transfer-c5"), [0, 1, 0] + [1] * 5) == [1, 16, 4]


@pytest.mark.parametrize(("higher", "lower"), [("context", "stimulus"), ("stimulus", "context")])
def test_errors_are_renamed_by_the_higher_dimension(higher, lower):
    trials = simulate(EXP1, "flat", 5, 1, {"epsilon": 0.3, f"{higher}_switch_cost": 0.4})
    ranked = by_hierarchy(trials, EXP1).merge(
        trials[["participant", "trial", "error_type"]], on=["participant", "trial"]
    )
    assert set(ranked[["error_type_y", "error_type_x"]].dropna().itertuples(index=False)) == {
        (f"neglect_{higher}", "neglect_higher"),
        (f"neglect_{lower}", "neglect_lower"),
        ("neglect_all", "neglect_all"),
    }
    assert ranked["higher_switch"].equals(ranked[f"{higher}_switch"])


def test_a_live_decision_can_be_undone_to_show_which_picture_cost_more():
    protocol = load_protocol("collins2013-exp2")
    trials = simulate(protocol, "flat", 2, 1, {"stimulus_switch_cost": 0.3})
    measures = block_measures(trials, protocol)
    drawn = costs_as_drawn(measures, protocol)
    assert set(measures["context_dimension"]) == {"shape"}
    assert measures["context_switch_cost"].mean() == pytest.approx(0.3, abs=0.04)
    assert drawn["stimulus_switch_cost"].equals(measures["context_switch_cost"])
    assert drawn["switch_cost_difference"].mean() == pytest.approx(-0.3, abs=0.04)


def test_a_session_claims_a_dimension_by_chance_one_time_in_twenty():
    protocol = load_protocol("demo")
    trials = simulate(protocol, "flat", 300, seed=1)
    found = block_measures(trials, protocol)["switch_cost_difference"].abs()
    margins = [cost_margins(own, protocol)[2] for _, own in trials.groupby("participant")]
    assert 0.02 < (found > margins).mean() < 0.09


@pytest.mark.parametrize(("people", "sizes"), [(33, [11, 11, 11]), (35, [12, 11, 12]), (2, [])])
def test_thirds(people, sizes):
    groups = thirds(pd.Series([*range(people), np.nan]))
    assert groups.value_counts().sort_index().tolist() == sizes
    assert groups.dropna().is_monotonic_decreasing


def test_regressors_by_hand():
    trials = pd.DataFrame(
        {
            "context": ["C0", "C1", "C2", "C0", "C0", "C1", "C0"],
            "task_set": ["TS1", "TS1", "TS2", "TS1", "TS1", "TS1", "TS1"],
            "correct": [1, 1, 1, np.nan, 0, 1, 1],
            "trial": range(1, 8),
        }
    ).assign(participant="a", visit=1, block=1, phase="A", stimulus="S1")
    assert regressors(trials).fillna(-1).to_dict("list") == {
        "earlier_correct": [-1, -1, -1, 1, 1, 1, 1],
        "delay": [-1, -1, -1, 3, 1, 4, 2],
        "delay_since_correct": [-1, -1, -1, 3, 4, 4, 6],
        "other_context": [0, 1, 0, 1, 1, 1, 2],
    }


def test_regressors_equal_the_authors_own():
    path = outside_file("choices", "rlwm_expe3.mat")
    stored = loadmat(path, squeeze_me=True)
    theirs = pd.DataFrame(stored["expe_data"], columns=stored["columns"])
    trials = theirs.rename(columns={"subno": "participant", "stimseq": "stimulus", "time": "trial"})
    correct = theirs["cor"].where(theirs["cor"] >= 0)
    ours = regressors(trials.assign(visit=1, phase=1, context=1, task_set=1, correct=correct))
    assert len(ours) == 30_403
    np.testing.assert_array_equal(ours["earlier_correct"], theirs["pcor"])
    np.testing.assert_array_equal(ours["delay_since_correct"], theirs["delay"])


def weights_of(table):
    keyed = table.assign(participant="a", visit=1, block=1, phase="A")
    return regression_weights(keyed, ["x", "y"])[["x", "y"]].iloc[0].to_numpy()


def test_the_penalty_is_light_on_ample_data_and_holds_under_separation():
    random = np.random.default_rng(1)
    table = pd.DataFrame(random.normal(size=(5000, 2)) * [3, 0.1], columns=["x", "y"])
    correct = random.logistic(size=5000) < 0.5 + 0.3 * table["x"] - 5 * table["y"]
    plain = sm.Logit(correct.astype(float), sm.add_constant(table / table.std())).fit(disp=0)
    assert weights_of(table.assign(correct=correct)) == pytest.approx(plain.params[1:], abs=0.002)
    few = table[:100]
    assert 2 < weights_of(few.assign(correct=few["x"] > 0))[0] < 10
    assert np.abs(weights_of(few.assign(correct=1))).max() < 0.01


@pytest.mark.parametrize(
    ("late", "grade"), [(0, "pass"), (2, "pass"), (3, "warn"), (10, "warn"), (11, "fail")]
)
def test_timing_passes_at_99_percent_and_warns_at_95(late, grade):
    trials = pd.DataFrame({"trial": range(1, 201), "on_time": 1.0})
    trials.loc[20 : 19 + late, "on_time"] = 0
    check = timing_grade(trials)
    assert check.grade == grade
    assert check.trials == tuple(range(21, 21 + late))
    assert not late or f"trials 21-{20 + late}." in check.sentence()


def test_spans():
    assert spans([3, 7, 8, 9, 20, 21, 40], most=2) == "3, 7-9 and 3 more"


@pytest.mark.parametrize(
    ("parameters", "grade", "words"),
    [
        ({}, "pass", "Missed 0 of"),
        ({"miss_rate": 0.3}, "fail", "over the limit of 20%"),
        ({"beta": 0.1}, "warn", "accuracy not above chance; criterion not met"),
        ({"base_time": 0.15}, "warn", "of answers under 150 ms"),
    ],
)
def test_attention(parameters, grade, words):
    check = attention(simulate(EXP1, "flat", seed=1, parameters=parameters), EXP1)
    assert check.grade == grade
    assert words in check.text
