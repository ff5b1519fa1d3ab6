"""What people did, as plain functions on tables of trials."""
