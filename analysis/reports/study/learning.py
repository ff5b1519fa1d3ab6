"""The sections on learning, transfer and the types of error across people."""

from dataclasses import replace

import pandas as pd

from analysis.measures.across.transfer import error_rows, error_tests, slope_test, transfer_tests
from analysis.measures.criterion import criterion_times
from analysis.measures.curves import CURVE, over_people
from analysis.measures.inference import mean_test
from analysis.measures.keys import per_person
from analysis.measures.transfer import early_trials, phase_transfer, transfer_phases
from analysis.reports import charts
from analysis.reports.findings import finding_sentence
from analysis.reports.sections import Block, Section, picture
from analysis.reports.study.sample import Inapplicable, Sample
from analysis.reports.style import panels
from analysis.reports.wording import (
    ERROR_KEY,
    condition_name,
    counted_stimuli,
    listed,
    people,
    percent,
)

BARS = "Bars are one standard error across people"


def learning_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """Curves end where under half of the people are left, since those are the slow learners."""
    table = over_people(trials, "correct", CURVE)
    return table[2 * table["n"] >= table.groupby(CURVE[:2])["n"].transform("max")]


def learning(sample: Sample) -> Section:
    protocol, table = sample.protocol, learning_curves(sample.compared)
    if table.empty:
        raise Inapplicable("nobody answered a trial")
    fewest, most = table["n"].min(), table["n"].max()
    counts = people(most) if fewest == most else f"{fewest} to {people(most)} a point"
    caption = (
        f"Accuracy as each input comes again; n = {counts}. {BARS}; the dotted line is "
        f"chance.{counted_stimuli(protocol)}"
    )
    figure = charts.learning_figure(charts.by_phase(table, protocol.phases), protocol.actions)
    blocks: list[Block] = [picture("learning-curves", figure, caption, table)]
    gist = f"{percent(sample.people['accuracy'].mean())} correct"
    gist += f" (chance is {1 / protocol.actions:.0%})."
    times, findings = sample.each(criterion_times), []
    for phase, own in times.groupby("phase", sort=False):
        met = own.groupby("participant")["criterion_met"].min()
        gist += f" {(met == 1).sum()} of {people(len(met))} met the criterion of {phase}."
        trials = per_person(own, ["trials_to_criterion"])["trials_to_criterion"]
        label = f"Time to criterion in {phase}, of those who met it"
        findings.append(mean_test(f"criterion:{phase}", label, trials, "trials").untestable())
    blocks += [sample.statistics(findings)] if findings else []
    data = {"people": sample.people.reset_index()} | ({"criterion": times} if findings else {})
    return Section("Learning curves", blocks, gist=gist, data=data)


def transfer(sample: Sample) -> Section:
    if not sample.test:
        raise Inapplicable("no phase compares two conditions within a person")
    protocol, (last, rule), table = sample.protocol, sample.test, sample.each(phase_transfer)
    if table["transfer"].isna().all():
        raise Inapplicable("nobody answered enough trials of both conditions")
    phases = transfer_phases(protocol)[-charts.MOST_PANELS :]
    figure, (left, right) = panels([1, 1], legend=False)
    sides = table.melt(["participant", "phase"], ["accuracy_of", "accuracy_against"], "side")
    means = over_people(sides, "value", ["phase", "side"])
    labels = {
        f"accuracy_{side}": " or ".join(dict.fromkeys(getattr(it, side) for _, it in phases))
        for side in ("of", "against")
    }
    charts.bars(left, means, "phase", {it.name: it.name for it, _ in phases}, "side", labels)
    charts.accuracy_axis(left, protocol.actions)
    left.set(title="Early accuracy", ylabel="Correct (%)", xlabel="Phase")
    charts.key_beside(left)
    own = {it.name: table[table["phase"] == it.name] for it, _ in phases}
    charts.dots(right, {n: per_person(it, ["transfer"])["transfer"] for n, it in own.items()}, 100)
    right.set(title="Transfer", ylabel="Difference (points)")
    windows = listed(f"{own_rule.first} in {it.name}" for it, own_rule in phases)
    caption = (
        f"Accuracy on the first presentations of each input ({windows}), and each person's "
        f"difference between the conditions. {BARS}.{counted_stimuli(protocol)}"
    )
    findings = transfer_tests(table, protocol)
    main = next(it for it in findings if it.name == f"transfer:{last.name}")
    gist = f"{condition_name(last, rule.of)} − {condition_name(last, rule.against)}: "
    findings.append(slope_test(sample.each(early_trials), last, rule))
    return Section(
        "Transfer",
        [picture("transfer", figure, caption, means), sample.statistics(findings)],
        data={"transfer-by-block": table},
        gist=f"{gist}{finding_sentence(main)}.",
    )


def errors(sample: Sample) -> Section:
    if sample.compared["error_type"].isna().all():
        return Section("Error types", ["Nobody made an error."], gist="Nobody made an error.")
    rows = error_rows(sample.compared, ["phase", "condition"])
    table = over_people(rows, "share", ["phase", "condition", "error_type"])
    figure = charts.errors_figure(charts.by_phase(table, sample.protocol.phases))
    caption = (
        f"Errors of n = {people(table['n'].max())}. {BARS}. "
        f"{ERROR_KEY}{counted_stimuli(sample.protocol)}"
    )
    section = Section("Error types", [picture("error-types", figure, caption, table)])
    if not sample.test:
        return section
    phase, rule = sample.test
    findings = error_tests(rows[rows["phase"] == phase.name], rule, label=f"{phase.name}: ")
    early = error_rows(sample.each(early_trials).query("phase == @phase.name"), ["condition"])
    folded = f"The same tests on the first {rule.first} presentations alone"
    blocks = [
        sample.statistics(findings),
        sample.statistics(error_tests(early, rule, "early_errors", "Early: "), folded),
    ]
    gist = f"NC errors, {rule.against} − {rule.of}: {finding_sentence(findings[-1])}."
    return replace(section, blocks=[*section.blocks, *blocks], gist=gist)
