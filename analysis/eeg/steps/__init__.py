"""What each EEG command does, step by step, and prints."""
