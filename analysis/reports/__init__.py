"""The terminal summary, the session report and the study report."""
