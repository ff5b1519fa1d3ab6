"""Stepping a schedule with a scripted participant."""

from random import Random

from protocols.schedule import Schedule


def perfect(trial):
    return trial.correct_action, 0.5


def right_with(chance, seed=0):
    random = Random(seed)
    return lambda trial: (trial.correct_action ^ (random.random() > chance), 0.5)


def play(protocol, seed, respond=perfect):
    """The schedule at its end, and its trials."""
    schedule, trials = Schedule(protocol, seed), []
    for trial in schedule:
        schedule.answer(*respond(trial))
        trials.append(trial)
    return schedule, trials


def pictures(trials, phase=None, block=1):
    wanted = [it for it in trials if phase in (None, it.phase) and it.block == block]
    return [(it.row, it.column) for it in wanted]
