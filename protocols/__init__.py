"""What a study is: protocol files, their schema, counterbalancing and the schedule."""
