"""A Methods paragraph, from the protocols and rigs that the sessions really had."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from analysis.measures.quality import MOST_MISSED
from analysis.reports.sections import Section
from analysis.reports.wording import counted, listed, people
from protocols.phases import Phase, Rewards
from protocols.schema import Protocol, Seconds
from session.record.dataset import StoredSession
from session.record.events import Apparatus

Item = TypeVar("Item")


def methods(
    sessions: Sequence[StoredSession], counting: Sequence[StoredSession], models: Sequence[str]
) -> Section:
    protocols = [session.protocol for session in sessions]
    rigs = [rig for session in sessions for rig in session.info.apparatus]
    sentences = [
        _participants(sessions, counting),
        _said(protocols, _task),
        _pictures(protocols),
        *(
            _phase(protocols, name)
            for name in _distinct(p.name for it in protocols for p in it.phases)
        ),
        _said(protocols, _blocks),
        _said(protocols, _trial),
        _counterbalancing(protocols),
        *(_said(rigs, part) for part in (_screen, _keys, _sound, _triggers)),
        f"The sessions were run with ctslab {_either(it.info.version for it in sessions)}"
        + f" on PsychoPy {_either(rig.psychopy for rig in rigs)}" * bool(rigs)
        + ".",
        _analysis(protocols[0], models),
    ]
    advice = "Add recruitment, consent and whatever else only you know, and check it before use."
    return Section("Methods", [" ".join(filter(None, sentences)), advice], quality=True)


def _distinct(items: Iterable[Item]) -> list[Item]:
    return list(dict.fromkeys(items))


def _either(items: Iterable[object]) -> str:
    return " or ".join(map(str, _distinct(items)))


def _said(items: Sequence[Item], sentence: Callable[[Item], str]) -> str:
    """What was true of every session; where they differ, each version."""
    first, *others = _distinct(filter(None, map(sentence, items))) or [""]
    return " ".join([first, *(f"In other sessions: {other}" for other in others)])


def _participants(sessions: Sequence[StoredSession], counting: Sequence[StoredSession]) -> str:
    everyone, kept = (len({it.participant for it in some}) for some in (sessions, counting))
    players = _distinct(it.info.model for it in sessions if it.info.model)
    text = f"{people(everyone)} took part"
    if sessions[0].info.kind == "simulated":
        text = f"We simulated {people(everyone)} with {listed(players)}"
    elif sessions[0].info.kind == "pilot":
        text += " in a pilot"
    if len(sessions) > everyone:
        text += f", in {len(sessions)} sessions"
    return (
        f"{text}. Unfinished sessions, those with over {MOST_MISSED:.0%} of trials missed and any "
        f"that the investigator excluded were left out, which left {people(kept)}."
    )


def _task(protocol: Protocol) -> str:
    return (
        f"In the protocol {protocol.name}, people learnt by trial and error which of "
        f"{protocol.actions} keys was correct for each input, made of a context and a stimulus."
    )


def _pictures(protocols: Sequence[Protocol]) -> str:
    pairs = _distinct(f"{it.pictures.context} and {it.pictures.stimulus}" for it in protocols)
    shown = "; ".join(pairs[:-1]) + "; or " * (len(pairs) > 1) + pairs[-1]
    return f"These were shown by {shown}."


def _phase(protocols: Sequence[Protocol], name: str) -> str:
    found = [(it, phase) for it in protocols for phase in it.phases if phase.name == name]
    return _said(found, lambda pair: _phase_sentence(*pair))


def _phase_sentence(protocol: Protocol, phase: Phase) -> str:
    inputs, (fewest, most) = protocol.inputs(phase), protocol.length(phase)
    trials = f"{fewest} trials" if fewest == most else f"{fewest} to {most} trials"
    stimuli = listed(_distinct(stimulus for _, stimulus in inputs), 6)
    text = (
        f"{'The practice, on other pictures,' if phase.practice else f'Phase {phase.name}'} had "
        f"{trials} of {listed(phase.contexts, 6)} with {stimuli}"
    )
    if oftener := [f"{key} {times} times" for key, times in phase.frequencies.items() if times > 1]:
        text += f" ({listed(oftener)} as often as the others)"
    if phase.until:
        text += (
            f", and ended once every input had {phase.until.correct} of its last "
            f"{phase.until.of_last} correct"
        )
    if phase.choose_context:
        text += "; the dimension with the person's larger switch cost served as its context"
    if rule := phase.first_correct:
        text += (
            f"; the context first answered correctly for {rule.stimulus} became {phase.contexts[0]}"
        )
    return f"{text}. {_rewards(phase.rewards)}" if phase.rewards else f"{text}."


def _blocks(protocol: Protocol) -> str:
    order = "Stay and switch trials were balanced on both dimensions, and no"
    text = order if protocol.order.balance_steps else "No"
    text += f" input came more than {counted(protocol.order.longest_run, 'time')} running."
    if protocol.blocks > 1:
        text += f" The phases were run in {protocol.blocks} blocks, each on fresh pictures."
    return text


def _seconds(span: Seconds) -> str:
    return f"{span.min:g} s" if span.min == span.max else f"{span.min:g} to {span.max:g} s"


def _trial(protocol: Protocol) -> str:
    deadline, delay, feedback, interval = (_seconds(span) for _, span in protocol.timing)
    return (
        f"People had {deadline} to answer. Feedback came {delay} after the key and lasted "
        f"{feedback}, and {interval} passed between trials. {_rewards(protocol.rewards)}"
    )


def _rewards(rewards: Rewards) -> str:
    text = "Feedback was deterministic."
    if (rewards.correct, rewards.incorrect) != (1, 0):
        text = (
            f"The correct key was rewarded with probability {rewards.correct:g}, and any other "
            f"with {rewards.incorrect:g}."
        )
    elif rewards.action_noise:
        text = ""
    if rewards.action_noise:
        text += f" The rewarded key was redrawn on {rewards.action_noise:.0%} of trials."
    return text.strip()


def _counterbalancing(protocols: Sequence[Protocol]) -> str:
    protocol = protocols[0]
    crossed = [f"{name} ({listed(levels, 6)})" for name, levels in protocol.factors.items()]
    crossed += ["three classes of key mapping"] * (protocol.key_mapping == "balanced")
    text = f"Counterbalanced across people: {', crossed with '.join(crossed)}." * bool(crossed)
    return (
        text + " Keys were mapped to actions at random." * (protocol.key_mapping == "random")
    ).strip()


def _screen(rig: Apparatus) -> str:
    size = f"{rig.input_degrees:g}°" if rig.input_degrees else f"{rig.input_pixels} pixels"
    paced = ", with frames paced by a clock in place of vsync" * (rig.vsync == "software")
    return (
        f"Inputs were {size} wide, in a {rig.size[0]} × {rig.size[1]} "
        f"{'display' if rig.fullscreen else 'window'} at {rig.refresh_hz:.0f} Hz{paced}."
    )


def _keys(rig: Apparatus) -> str:
    return f"The keys were {listed(rig.keys)}."


def _sound(rig: Apparatus) -> str:
    return "Feedback was a sound and a cumulative bar." if rig.audio else "Feedback had no sound."


def _triggers(rig: Apparatus) -> str:
    ways = [f"a trigger box ({rig.trigger_device})"] * (rig.trigger_device not in ("none", "lsl"))
    ways += ["LSL"] * (rig.lsl or rig.trigger_device == "lsl")
    if not ways:
        return "No triggers were sent."
    return f"Onsets, key presses and feedback were marked through {listed(ways)}."


def _analysis(protocol: Protocol, models: Sequence[str]) -> str:
    scored = listed(phase.name for phase in protocol.phases_of(1) if phase.scored)
    fitted = (
        f" The models {listed(models)} were fitted to each session's choices in {scored} by "
        "maximum likelihood, and compared by AIC."
    )
    return (
        "Measures were averaged over each person's blocks and visits. Tests are two-sided and not "
        "corrected for their number; F tests have the Greenhouse-Geisser correction."
    ) + fitted * bool(models and scored)
