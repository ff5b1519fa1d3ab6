"""The sections on whether people clustered the contexts that share a task-set."""

from functools import partial

import pandas as pd

from analysis.measures.across import clustering
from analysis.measures.across.clustering import CHOICES, PREDICTORS
from analysis.measures.curves import over_people, over_trials
from analysis.reports import charts
from analysis.reports.findings import finding_sentence
from analysis.reports.sections import Block, Caution, Section, picture
from analysis.reports.study.learning import BARS
from analysis.reports.study.sample import Inapplicable, Sample
from analysis.reports.style import GREY, panels
from analysis.reports.wording import people

_TICKS = {
    "earlier_correct": "earlier\ncorrect",
    "delay": "delay",
    "task_set": "shared\ntask-set",
    "other_context": "other\ncontext",
}
_REGRESSIONS = {"history": "All trials", "within": "Within the shared task-set"}
_FLAT_LEARNERS = (
    "Learners with no structure can also get weights above 0 for the shared task-set and the other "
    "context, which stand in for the bend of a learning curve. The sign of clustering is their "
    "growth from one phase to the next."
)


def history(sample: Sample) -> Section:
    if not (phases := list(clustering.sharing_phases(sample.protocol))):
        raise Inapplicable("no phase compares contexts that share a task-set with others")
    figure, axes = panels([1, 1])
    shown, folded, tables, data = [], [], [], {}
    for panel, (name, title) in zip(axes, _REGRESSIONS.items(), strict=True):
        regress = partial(clustering.history_weights, within=name == "within")
        data[f"{name}-weights"] = weights = sample.each(regress)
        predictors = [column for column in weights if column in PREDICTORS]
        rows = weights.melt(["participant", "phase"], predictors, "predictor")
        tables.append(table := over_people(rows, "value", ["phase", "predictor"]).assign(of=name))
        names = {predictor: _TICKS[predictor] for predictor in predictors}
        labels = {it: f"phase {it}" for it in phases}
        charts.bars(panel, table, "predictor", names, "phase", labels, scale=1)
        charts.zero_line(panel)
        panel.set(title=title, ylabel="Log-odds per SD")
        shown.append(clustering.weight_tests(weights, phases, name))
        other = sample.each(partial(regress, delay="delay_since_correct"))
        findings = clustering.weight_tests(other, phases, f"{name}_since_correct")
        folded.append(
            sample.statistics(findings, f"{title}, with delay from the last correct trial")
        )
    charts.finish(axes)
    caption = (
        "Weights of each person's penalised logistic regression of accuracy; delay counts trials "
        f"since the input was last shown. n = {people(weights['participant'].nunique())}. {BARS}."
    )
    blocks: list[Block] = [
        Caution(_FLAT_LEARNERS),
        picture("history", figure, caption, pd.concat(tables)),
    ]
    for title, findings in zip(_REGRESSIONS.values(), shown, strict=True):
        blocks.append(sample.statistics(findings, heading=title))
    gist = f"{shown[0][-1].label}: {finding_sentence(shown[0][-1])}." * (len(phases) > 1)
    return Section("What predicts accuracy", [*blocks, *folded], gist=gist, data=data)


def first_choice(sample: Sample) -> Section:
    protocol = sample.sessions[0].protocol
    if not (sets := clustering.rivals(protocol)):
        raise Inapplicable("no phase of new contexts follows two unequally shared task-sets")
    choices = sample.each(clustering.first_choices)
    if (first := choices[choices["visit"] == 1]).empty:
        raise Inapplicable(f"nobody answered a trial of {sets.phase} at their first visit")
    rows = pd.concat(first.assign(made=first["choice"] == name, choice=name) for name in CHOICES)
    table = over_trials(rows.astype({"block": str}), "made", ["block", "choice"])
    figure, (axes,) = charts.grid(1, height=1.45)
    names = dict(zip(CHOICES, (f"{sets.popular}'s", f"{sets.rare}'s", "another"), strict=True))
    charts.bars(axes, table, "choice", names, "block", {it: f"block {it}" for it in table["block"]})
    chance = [100 * share / protocol.actions for share in (1, 1, protocol.actions - 2)]
    axes.hlines(chance, [-0.45, 0.55, 1.55], [0.45, 1.45, 2.45], GREY, ":", linewidth=0.9)
    axes.set(title="First answer", xlabel="Action chosen", ylabel="People (%)", ylim=(0, 104))
    if first["block"].nunique() > 1:
        charts.key(axes, "upper right")
    caption = (
        f"The first answer in {sets.phase}, before any feedback on the new contexts; more contexts "
        f"had shared {sets.popular} than {sets.rare}. n = {people(table['n'].max())}, at their "
        "first visit. Bars are one standard error; dotted lines are chance."
    )
    findings = clustering.first_choice_tests(choices, sets, protocol.actions)
    return Section(
        "First choice",
        [picture("first-choice", figure, caption, table), sample.statistics(findings)],
        gist=f"{findings[0].label}: {finding_sentence(findings[0])}.",
        data={"first-choice-by-block": choices},
    )
