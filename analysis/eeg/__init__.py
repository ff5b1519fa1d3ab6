"""From an EEG recording to the model-based result."""
