"""The database: its tables, its two back ends, and migrations between stored formats."""
