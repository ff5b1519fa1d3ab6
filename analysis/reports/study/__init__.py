"""What is said of a whole study."""
