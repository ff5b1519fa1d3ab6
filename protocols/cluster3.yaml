# yaml-language-server: $schema=protocol.schema.json
# The simulation design of Collins & Frank (2013), Figure 5. The paper gives the contexts, task-sets
# and frequencies; length, order, timing, pictures and the comparison's window are ours.
name: cluster3
description: Two contexts share a task-set, and a third, twice as frequent, has its own.

task_sets:
  TS1: {S1: A1, S2: A2}
  TS2: {S1: A3, S2: A4}
contexts: {C0: TS1, C1: TS1, C2: TS2}

phases:
  - name: learning
    contexts: [C0, C1, C2]
    frequencies: {C2: 2}
    repetitions: 30
    conditions: {shared: [C0, C1], single: [C2]}
    transfer: {first: 8}
