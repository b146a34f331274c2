"""A team's season: sites, settings, forms, conflicts, second entries and the check-up."""
