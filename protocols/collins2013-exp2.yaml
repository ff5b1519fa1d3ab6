# yaml-language-server: $schema=protocol.schema.json
# Collins & Frank (2013), Experiment 2. Every value is the paper's unless it is marked "ours",
# here or in collins2013-exp1. People answer with four fingers of their main hand: set the rig's
# keys to suit, as in [h, j, k, l].
extends: collins2013-exp1
name: collins2013-exp2
description: Three blocks of Experiment 1, each tested on the dimension that the person put first.

blocks: 3
breaks: {between_blocks: true}   # ours
factors: null
pictures: {context: colour, stimulus: shape}

phases:
  test:
    # Ours: both decisions are made anew in every block, and by the seed where the rule can't.
    choose_context: by_switch_cost
    first_correct: {stimulus: S1, within: 16}   # ours: S1 alone is shown until then, and the 16
    transfer: {stimuli: [S2]}
