"""What the hive learns from agents' own steps: drafts that become lessons, outcomes, briefings and the report."""
