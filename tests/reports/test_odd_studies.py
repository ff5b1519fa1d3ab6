"""Data that leaves tables empty, and designs that no paper has."""

from dataclasses import replace

import pytest

from protocols.loading import load_protocol
from session.record import ledger
from session.record.events import Finished
from tests.reports.studies import add, analysed, headings, kill, rewrite, statistics, table, words

CUSTOM = """
name: 日本語-study
task_sets:
  one: {a: A1, b: A2, c: A3}
  two: {a: A2, b: A3, c: A1}
contexts: {NA: one, "007": two, x: one}
rewards: {correct: 0.8, incorrect: 0.1}
blocks: 2
phases:
  - {name: warm, contexts: [NA], repetitions: 2, practice: true}
  - {name: first, contexts: [NA, "007"], repetitions: 4, switch_costs: true}
  - name: a-very-long-name-for-the-last-phase
    contexts: [NA, "007", x]
    repetitions: 3
    conditions: {NA: [NA], null-2: ["007"], a-very-long-name-for-a-condition: [x]}
"""


def test_a_custom_design_gets_what_applies_and_a_line_on_the_rest(tmp_path):
    (path := tmp_path / "own.yaml").write_text(CUSTOM, encoding="utf-8")
    add(tmp_path / "data", path, 4)
    report = analysed(tmp_path / "data").report
    assert {"Error types", "Switch costs", "Models compared"} <= set(headings(report))
    text = words(report)
    assert "Transfer No phase compares two conditions within a person." in text
    assert "with probability 0.8" in text and "In the paper" not in text
    assert table(report, "measures")["block"].tolist() == [1, 2] * 4
    assert "NA" in set(table(report, "tables/learning-curves")["condition"])


def test_one_person_who_made_no_error(tmp_path):
    (session,) = add(tmp_path)
    right = (int(action[1]) - 1 for action in session.trials["correct_action"])
    rewrite(
        session,
        lambda events: [
            replace(it, action=next(right), reward=1) if isinstance(it, Finished) else it
            for it in events
        ],
    )
    report = analysed(tmp_path).report
    assert "Nobody made an error." in words(report)
    assert "No error in 52 answered trials." in words(session.derivatives / "report.html")
    assert statistics(report)["p"].isna().all()
    assert "not tested: too few people" in words(report)


def test_a_study_in_which_no_session_counts(tmp_path):
    add(tmp_path, parameters={"miss_rate": 1})
    kill(*add(tmp_path), after=0)
    done = analysed(tmp_path)
    assert "No session counts" in words(done.report)
    for session in done.sessions:
        assert "No trial was answered" in words(session.derivatives / "report.html")


@pytest.mark.parametrize(
    ("name", "cuts"),
    [
        ("demo", [1, 18, 34, 51]),
        ("demo", [3]),
        ("collins2016", [2, 125, 241]),
        ("transfer-c5", [5]),
    ],
)
def test_unfinished_sessions_that_the_investigator_keeps_in(tmp_path, name, cuts):
    for session, after in zip(add(tmp_path, name, len(cuts)), cuts, strict=True):
        kill(session, after)
        ledger.log(tmp_path, "include", session.participant, reason="all we have")
    report = analysed(tmp_path).report
    assert set(table(report, "tables/exclusions")["status"]) == {"kept in"}
    assert table(report, "tables/people")["n_trials"].tolist() == cuts


def test_a_design_that_tests_between_people_compares_them(tmp_path):
    add(tmp_path, "transfer-c5", len(load_protocol("transfer-c5").factors["tested"]))
    report = analysed(tmp_path, models=["flat"]).report
    assert "by:early_accuracy:tested" in statistics(report).index
    conditions = set(table(report, "tables/learning-curves")["condition"])
    assert conditions == {"all", "transfer", "new", "incongruent"}
