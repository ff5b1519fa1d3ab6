"""Pictures and tones as arrays, made without a screen."""
