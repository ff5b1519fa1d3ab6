"""One session's results in plain words, for the terminal and the page alike. All is ASCII."""

from math import isnan, log
from typing import Any

import pandas as pd

from analysis.measures.criterion import criterion_times
from analysis.measures.keys import without_practice
from analysis.measures.switch_costs import ROLES, cost_margins, switch_costs, switch_phases
from analysis.measures.transfer import phase_transfer, transfer_phases
from analysis.reports.wording import MODELS, condition_name, listed, number, percent, signed
from protocols.schema import Protocol

TOO_CLOSE = 2  # of AIC
BY_CHANCE = 6  # a lead over flat that chance gives to some flat learners
MOST_BLOCKS = 4  # named one by one


def learning(trials: pd.DataFrame, protocol: Protocol) -> str:
    trials = without_practice(trials)
    if trials["correct"].isna().all():
        return "No trial was answered."
    text = f"{percent(trials['correct'].mean())} correct (chance is {1 / protocol.actions:.0%})"
    times = criterion_times(trials, protocol)["trials_to_criterion"].dropna()
    if len(times):
        text += f"; criterion after {listed(times.astype(int), MOST_BLOCKS)} trials"
    return f"{text}."


def transfer(trials: pd.DataFrame, protocol: Protocol) -> str:
    if not (phases := transfer_phases(protocol)):
        return "This protocol compares no two conditions."
    (phase, rule), table = phases[-1], phase_transfer(trials, protocol).dropna()
    last = table[table["phase"] == phase.name]
    text = f"Not measured: too few answers in {phase.name}."
    if len(last):
        means = last.mean(numeric_only=True)
        text = (
            f"{signed(means['transfer'], 100)} points: {percent(means['accuracy_of'])} correct "
            f"early in {condition_name(phase, rule.of)}, {percent(means['accuracy_against'])} in "
            f"{condition_name(phase, rule.against)}, on only "
            f"{last['n_of'].sum()} and {last['n_against'].sum()} trials."
        )
    if len(last) > 1:
        text += f" By block: {listed((signed(it, 100) for it in last['transfer']), MOST_BLOCKS)}."
    earlier = table[table["phase"] != phase.name].groupby("phase", sort=False)["transfer"].mean()
    if len(earlier):
        named = (f"{signed(value, 100)} in {name}" for name, value in earlier.items())
        text += f" Earlier: {listed(named, 3)}."
    return text


def block_costs(trials: pd.DataFrame, protocol: Protocol) -> pd.DataFrame:
    """Each block's switch costs, with the dimensions' names and the 95% intervals' half-widths."""
    costs = switch_costs(trials, protocol).dropna(subset="switch_cost_difference")
    rows: list[dict[str, Any]] = []
    for row in costs.to_dict("records"):
        block = trials[trials["block"] == row["block"]]
        row |= {f"{role}_dimension": block[f"{role}_dimension"].iloc[0] for role in ROLES}
        for name, margin in zip((*ROLES, "difference"), cost_margins(block, protocol), strict=True):
            row[f"{name}_margin"] = margin
        rows.append(row)
    return pd.DataFrame(rows)


def switching(costs: pd.DataFrame, protocol: Protocol) -> str:
    """`costs` is the table of `block_costs`."""
    if not (phases := switch_phases(protocol)):
        return "This protocol measures no switch costs."
    if costs.empty:
        return f"Not measured: too few correct trials in {listed(phases)}."
    rows = costs.to_dict("records")
    if len(rows) > 1:
        blocks = listed(map(_leaning, rows), MOST_BLOCKS)
        return f"Block by block, the larger switch cost points to {blocks} as the context."
    row = rows[0]
    text = ", ".join(
        f"{row[f'{role}_dimension']} ({role}) {signed(row[f'{role}_switch_cost'], 1e3)} ms"
        for role in ROLES
    )
    if pd.isna(row["higher_dimension"]):
        return f"Cost of a change: {text}. Neither dimension stands out."
    higher = row[f"{row['higher_dimension']}_dimension"]
    if _is_clear(row):
        return f"Cost of a change: {text}. This points to {higher} as the person's context."
    return f"Cost of a change: {text}. This leans to {higher} as the context, but may be noise."


def _is_clear(row: dict[Any, Any]) -> bool:
    return abs(row["switch_cost_difference"]) > row["difference_margin"]


def _leaning(row: dict[Any, Any]) -> str:
    if pd.isna(row["higher_dimension"]):
        return "neither"
    higher = row[f"{row['higher_dimension']}_dimension"]
    lead = signed(abs(row["switch_cost_difference"]), 1e3)
    return f"{higher} ({lead} ms{'' if _is_clear(row) else ', unsure'})"


def ranked(fits: pd.DataFrame) -> pd.DataFrame:
    """The fitted models, best first, with `behind`: how far each one's AIC is above the best."""
    fitted = fits.dropna(subset="aic").sort_values("aic", kind="stable")
    return fitted.assign(behind=fitted["aic"] - fitted["aic"].min())


def beats_guessing(fit: pd.Series) -> bool:
    return fit["aic"] < 2 * fit["n_trials"] * log(fit["n_actions"])


def models(fits: pd.DataFrame) -> str:
    if (order := ranked(fits)).empty:
        problem = fits["problem"].iloc[0] if len(fits) else "no trial was answered"
        return f"No model was fitted: {problem}."
    best, names = order.iloc[0], order["model"].tolist()
    if not beats_guessing(best):
        return "No model explains these choices better than guessing does."
    if len(close := order.loc[order["behind"] <= TOO_CLOSE, "model"].tolist()) > 1:
        rest = names[len(close) :]
        worse = f"; {listed(rest)} fit{'s' * (len(rest) == 1)} worse" * bool(rest)
        return f"{listed(close)} can't be told apart (AIC within {TOO_CLOSE}){worse}."
    name = f"{names[0]} ({MODELS[names[0]]})" if names[0] in MODELS else names[0]
    if len(names) == 1:
        return f"Only {name} was fitted."
    text = f"{name} fits best, {order['behind'].iloc[1]:.1f} AIC ahead of {names[1]}."
    if order.loc[order["model"] == "flat", "behind"].between(TOO_CLOSE, BY_CHANCE).any():
        text += " A flat learner can give so small a lead by chance."
    return text


def parameter(fit: pd.Series, name: str) -> str:
    """The fitted value, with its range where the fit has one."""
    if isnan(value := fit.get(name, float("nan"))):
        return ""
    low, high = (fit.get(f"{name}_{end}", float("nan")) for end in ("low", "high"))
    return number(value) + ("" if isnan(low) else f" ({number(low)} to {number(high)})")
