# yaml-language-server: $schema=protocol.schema.json
# Collins & Frank (2016), Cognition 152, 160-169, from its Figure 1C and its supplement.
# Every value is the paper's unless it is marked "ours".
name: collins2016
description: Two contexts share a task-set; new stimuli, then new contexts, show what was clustered.

timing: {deadline: 1.5, feedback_delay: 0.1, feedback: 0.5, iti: 2.25}   # ours: those of 2013

task_sets:
  TS1: {S1: A1, S2: A2, S3: A1, S4: A4}
  TS2: {S1: A3, S2: A4, S3: A3, S4: A2}
  TS3: {S3: A1, S4: A2}   # ours: one pair from each old set
contexts: {C0: TS1, C1: TS1, C2: TS2, C4: TS3}

phases:                   # ours: the lengths (120, 120 and 80 trials), and that all are scored
  - name: A
    contexts: [C0, C1, C2]
    stimuli: [S1, S2]
    frequencies: {C2: 2}
    repetitions: 15
    conditions: {shared: [C0, C1], single: [C2]}
    transfer: {first: 8}
  - name: B
    contexts: [C0, C1, C2]
    stimuli: [S3, S4]
    frequencies: {C2: 2}
    repetitions: 15
    conditions: {shared: [C0, C1], single: [C2]}
    transfer: {first: 8}
  - name: C
    contexts: [C3, C4]
    stimuli: [S3, S4]
    repetitions: 20
    conditions: {transfer: [C3], new: [C4]}
    transfer: {first: 3}

factors:
  reused:
    TS1: {contexts: {C3: TS1}}
    TS2: {contexts: {C3: TS2}}

pictures: {context: colour, stimulus: shape}
order: {balance_steps: true, longest_run: 3}   # ours
key_mapping: balanced                          # ours
models: [cts, sts, flat, frl, srl]
