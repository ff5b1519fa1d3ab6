"""Measures, models, fits and reports. Nothing here needs a screen."""
