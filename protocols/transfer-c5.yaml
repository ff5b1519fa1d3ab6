# yaml-language-server: $schema=protocol.schema.json
# The simulation design of Collins & Frank (2013), Figure 6. The paper gives the task-sets, the
# criterion and the separate tests; lengths, order, timing and pictures are ours.
# One seed gives the same learning in all three cells, so each test starts from one learnt state.
name: transfer-c5
description: Learn two task-sets, then one new context alone, old, overlapping or incongruent.

task_sets:
  TS1: {S1: A1, S2: A2}
  TS2: {S1: A3, S2: A4}
  TS4: {S1: A1, S2: A4}
  TS5: {S1: A2, S2: A3}
contexts: {C1: TS1, C2: TS2, C3: TS1, C4: TS4, C5: TS5}

phases:
  - name: learning
    contexts: [C1, C2]
    repetitions: {min: 5, max: 101}
    until: {correct: 5, of_last: 5}
  - name: test
    repetitions: 20

factors:
  tested:
    C3: {phases: {test: {contexts: [C3], conditions: {transfer: [C3]}}}}
    C4: {phases: {test: {contexts: [C4], conditions: {new: [C4]}}}}
    C5: {phases: {test: {contexts: [C5], conditions: {incongruent: [C5]}}}}
