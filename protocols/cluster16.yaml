# yaml-language-server: $schema=protocol.schema.json
# The simulation design of Collins & Frank (2013), Figure 2. The paper gives the contexts, stimuli,
# actions and task-sets; length, order, timing and pictures are ours.
name: cluster16
description: Sixteen contexts that share two task-sets.

task_sets:
  TS1: {S1: A1, S2: A2, S3: A3}
  TS2: {S1: A4, S2: A5, S3: A6}
contexts: {
  C1: TS1, C2: TS1, C3: TS1, C4: TS1, C5: TS1, C6: TS1, C7: TS1, C8: TS1,
  C9: TS2, C10: TS2, C11: TS2, C12: TS2, C13: TS2, C14: TS2, C15: TS2, C16: TS2,
}
rewards: {action_noise: 0}   # the paper's noisy variant has 0.2

phases:
  - name: learning
    contexts: [C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16]
    repetitions: 8

pictures: {context: letter, stimulus: shape}
