"""Results as text for a model. Lessons are written by strangers, so all of it is fenced and has a budget."""
