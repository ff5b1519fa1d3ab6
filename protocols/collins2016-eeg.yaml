# yaml-language-server: $schema=protocol.schema.json
# The EEG experiment of Collins & Frank (2016). Every value is the paper's unless it is marked
# "ours", here or in collins2016.
extends: collins2016
name: collins2016-eeg
description: Two blocks of collins2016 on fresh colours and shapes, with a jittered interval.

blocks: 2
breaks: {between_blocks: true}        # ours
timing: {iti: {min: 1.0, max: 1.5}}   # ours
