"""Opening recordings, and finding their markers."""
