# yaml-language-server: $schema=protocol.schema.json
# Experiment 1 cut down to about a minute, to try the program. Every change here is ours.
extends: collins2013-exp1
name: demo
description: A minute of Experiment 1, to try the program.

timing: {feedback: 0.3, iti: 0.3}
phases:
  learning: {repetitions: 4, until: null}
  asymptote: {repetitions: 4}
  test: {repetitions: 5}

factors: null
pictures: {context: colour, stimulus: shape}
text: {correct: "+1", incorrect: "−1"}
models: [cts, sts, flat]
