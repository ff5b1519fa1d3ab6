"""Transfer: early accuracy in one condition of a phase, minus that in another."""

import pandas as pd

from analysis.measures.keys import BLOCK
from protocols.phases import Phase, Transfer
from protocols.schema import Protocol

SIDES = ("of", "against")


def transfer_phases(protocol: Protocol) -> list[tuple[Phase, Transfer]]:
    return [(phase, phase.transfer) for phase in protocol.phases_of(1) if phase.transfer]


def without_uncounted_stimuli(trials: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Drops the stimuli on which a phase's conditions can't fairly be compared."""
    for phase, rule in transfer_phases(protocol):
        if rule.stimuli:
            trials = trials[(trials["phase"] != phase.name) | trials["stimulus"].isin(rule.stimuli)]
    return trials


def early_trials(trials: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """The trials on which transfer is measured."""
    trials = without_uncounted_stimuli(trials, protocol)
    counted = pd.Series(False, trials.index)
    for phase, rule in transfer_phases(protocol):
        counted |= (
            (trials["phase"] == phase.name)
            & (trials["presentation"] <= rule.first)
            & trials["condition"].isin([rule.of, rule.against])
        )
    return trials[counted]


def phase_transfer(trials: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """A row for each block and phase whose early trials were all shown.

    `accuracy_of` and `accuracy_against` rest on `n_of` and `n_against` answered trials.
    """
    early, rules = early_trials(trials, protocol), transfer_phases(protocol)
    favoured = early["phase"].map({phase.name: rule.of for phase, rule in rules})
    is_of = early["condition"].to_numpy(object) == favoured.to_numpy(object)
    sides = early.assign(of=early["correct"].where(is_of), against=early["correct"].where(~is_of))
    table = sides.groupby([*BLOCK, "phase"], sort=False, as_index=False).agg(
        shown=("trial", "size"),
        **{f"n_{side}": (side, "count") for side in SIDES},
        **{f"accuracy_{side}": (side, "mean") for side in SIDES},
    )
    due = {phase.name: _window(protocol, phase, rule) for phase, rule in rules}
    table = table[table.pop("shown") >= table["phase"].map(due).astype(float)]
    transfer = table["accuracy_of"] - table["accuracy_against"]
    return table.assign(transfer=transfer).reset_index(drop=True)


def _window(protocol: Protocol, phase: Phase, rule: Transfer) -> int:
    return sum(
        min(rule.first, phase.repetitions.min * phase.frequency(context, stimulus))
        for context, stimulus in protocol.inputs(phase)
        if phase.condition(context) in (rule.of, rule.against)
        and stimulus in (rule.stimuli or [stimulus])
    )
