"""Events, reports and markers for a whole clip."""
