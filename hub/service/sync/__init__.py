"""Moving entries between machines."""
