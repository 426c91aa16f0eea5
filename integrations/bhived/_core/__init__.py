"""What every other folder builds on: settings, errors, and checks of text and arguments."""
