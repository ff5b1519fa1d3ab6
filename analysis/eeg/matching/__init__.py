"""Which recorded marker is which sent one: arrays in, arrays out."""
