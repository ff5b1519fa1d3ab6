# For a pilot session on a machine with no screen, speaker or amplifier.
display: {fullscreen: false, size: [1280, 720], refresh_hz: 60, vsync: software}
audio: {device: none}
triggers: {device: none}
