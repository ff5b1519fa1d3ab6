"""The analyses across people of Collins & Frank (2013, 2016)."""
