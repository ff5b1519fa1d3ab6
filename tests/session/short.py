"""A protocol of a few seconds."""


def short(repetitions=3, deadline=3, feedback=0.05, iti=0.15, more=""):
    return f"""
name: short
timing: {{deadline: {deadline}, feedback: {feedback}, iti: {iti}}}
breaks: {{lead_in: 0.2}}
task_sets: {{TS1: {{S1: A1, S2: A2}}, TS2: {{S1: A3, S2: A4}}}}
contexts: {{C1: TS1, C2: TS2}}
phases: [{{name: asymptote, contexts: [C1, C2], repetitions: {repetitions}}}]
key_mapping: fixed
{more}
"""
