"""What is said of one session."""
