"""The journal of a session, and the BIDS tables made from it."""
