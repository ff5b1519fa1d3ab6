"""A live session: window, keys, sound, triggers and the record."""
